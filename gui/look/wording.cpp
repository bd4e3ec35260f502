#include "gui/look/wording.h"

#include "core/model/time.h"

#include <QCoreApplication>
#include <QDateTime>
#include <QLocale>

#include <cmath>

namespace penstock {

std::optional<qint64> millisOf(const QJsonValue& instant) {
    const auto time = parseInstant(instant.toString().toStdString());
    return time ? std::optional(time->time_since_epoch().count()) : std::nullopt;
}

QString timeText(const QJsonValue& instant) {
    const QDateTime time = QDateTime::fromString(instant.toString(), Qt::ISODateWithMs);
    const bool isToday = QDateTime::currentDateTimeUtc().addSecs(time.offsetFromUtc()).date() == time.date();
    return time.toString(isToday ? "HH:mm:ss" : "yyyy-MM-dd HH:mm");
}

QString dateText(const QJsonObject& run) {
    return (run["date"].toString() + " " + run["slot"].toString().section('T', 1).left(8)).trimmed();
}

QString relativeText(const QJsonValue& instant) {
    const auto millis = millisOf(instant);
    const qint64 ago = (QDateTime::currentMSecsSinceEpoch() - millis.value_or(0)) / 1000;
    const qint64 size = std::abs(ago);
    const QString length = size >= 172'800 ? QString::number(size / 86'400) + "d"
                           : size >= 3600  ? durationText(static_cast<double>(size))
                           : size >= 60    ? QString::number(size / 60) + "m"
                                           : QString::number(size) + "s";
    return !millis ? QString()
                   : (ago >= 0 ? QCoreApplication::translate("Wording", "%1 ago")
                               : QCoreApplication::translate("Wording", "in %1"))
                         .arg(length);
}

QString durationText(double seconds) {
    return QString::fromStdString(formatDuration(Duration(std::llround(std::max(seconds, 0.0) * 1000))));
}

std::optional<double> secondsTaken(const QJsonObject& timed) {
    return millisOf(timed["started"]).transform([&](qint64 started) {
        return static_cast<double>(millisOf(timed["ended"]).value_or(QDateTime::currentMSecsSinceEpoch()) -
                                   started) /
               1000;
    });
}

QString takenText(const QJsonObject& timed) {
    return secondsTaken(timed).transform(durationText).value_or("");
}

QString numberText(double number) {
    const QLocale locale(QLocale::English);
    return std::abs(number) >= 1000 ? locale.toString(number, 'f', 0) : locale.toString(number, 'g', 4);
}

QString idText(const QJsonValue& number) {
    return QString::number(number.toInteger());
}

QString matchText(const QJsonObject& labels) {
    QStringList parts;
    for (const QString& name : labels.keys()) {
        parts.append(name + "=" + labels[name].toVariant().toStringList().join('|'));
    }
    return parts.join(' ');
}

QString plainTip(const QString& text) {
    return text.isEmpty() ? text
                          : "<p style='white-space:pre-wrap'>" + text.left(2000).toHtmlEscaped() + "</p>";
}

} // namespace penstock
