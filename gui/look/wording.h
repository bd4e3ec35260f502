#pragma once

#include <QJsonObject>
#include <QJsonValue>

#include <optional>

namespace penstock {

// The API's values for people.

/// Milliseconds since 1970, or nothing if it is no instant.
std::optional<qint64> millisOf(const QJsonValue& instant);
/// In the zone that it was given in, and without the date if that is today's there.
QString timeText(const QJsonValue& instant);
/// A run's date, with its slot's time of day.
QString dateText(const QJsonObject& run);
/// `3h10m ago`, `in 5m`
QString relativeText(const QJsonValue& instant);
QString durationText(double seconds);
/// How long a run, task or attempt took, or has taken so far.
std::optional<double> secondsTaken(const QJsonObject& timed);
QString takenText(const QJsonObject& timed);
/// With separators, or if it is small, its first digits.
QString numberText(double number);
/// An id, as a part of a path.
QString idText(const QJsonValue& number);
/// `pipeline=morning task=a|b`
QString matchText(const QJsonObject& labels);
/// A tooltip that stays text, whatever tags it holds.
QString plainTip(const QString& text);

} // namespace penstock
