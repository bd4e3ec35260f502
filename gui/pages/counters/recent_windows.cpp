#include "gui/pages/counters/recent_windows.h"

#include "gui/connection/session.h"
#include "gui/look/wording.h"

#include <cmath>

namespace penstock {

RecentWindows::RecentWindows(QString window, const QDateTime& now) : m_window(std::move(window)) {
    const int seconds = m_window == "minute" ? 60 : m_window == "hour" ? 3600 : 86'400;
    const QDateTime last = now.addMSecs(-(now.time().msecsSinceStartOfDay() % (seconds * 1000)));
    for (qint64 back = m_window == "hour" ? 47 : 59; back >= 0; --back) {
        m_starts.append(last.addSecs(-back * seconds));
    }
}

QString RecentWindows::from() const {
    return m_window == "day" ? m_starts.front().date().toString(Qt::ISODate)
                             : m_starts.front().toString(Qt::ISODate);
}

ChartData RecentWindows::chartOf(const QJsonValue& series, const QString& metric) const {
    const bool isByDay = m_window == "day";
    const QString format = isByDay ? "yyyy-MM-dd" : "yyyy-MM-dd HH:mm";
    ChartData chart{
        .series = {{metric, QList<double>(m_starts.size())}}, .isStacked = true, .format = [](double count) {
            return count == std::round(count) ? numberText(count) : "";
        }};
    for (const QDateTime& start : m_starts) {
        const QTime time = start.time();
        chart.labels.append(start.toString(format));
        const bool isMarked = isByDay              ? start.date().dayOfWeek() == Qt::Monday
                              : m_window == "hour" ? time.hour() % 6 == 0
                                                   : time.minute() % 10 == 0;
        chart.ticks.append(
            isMarked ? start.toString(isByDay || (m_window == "hour" && time.hour() == 0) ? "MM-dd" : "HH:mm")
                     : "");
    }
    const auto length = static_cast<double>(m_starts[0].secsTo(m_starts[1]));
    bool hasEvents = false;
    for (const QJsonObject& window : objectsOf(series)) {
        const QDateTime start = QDateTime::fromString(window["start"].toString(), Qt::ISODate);
        // The nearest, since a day before a change of the clocks began at another hour.
        const qsizetype point = std::llround(static_cast<double>(m_starts.front().secsTo(start)) / length);
        if (const double count = window["totals"][metric].toDouble();
            count > 0 && point >= 0 && point < m_starts.size()) {
            chart.series[0].values[point] += count;
            chart.labels[point] = start.toString(format);
            hasEvents = true;
        }
    }
    return hasEvents ? chart : ChartData();
}

} // namespace penstock
