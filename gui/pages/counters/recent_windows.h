#pragma once

#include "gui/widgets/chart.h"

#include <QDateTime>
#include <QJsonObject>

namespace penstock {

/// The last hour by minutes, two days by hours, or two months by days.
class RecentWindows {
public:
    /// `now` has the offset of the project's zone.
    RecentWindows(QString window, const QDateTime& now);

    /// The first one's start, as a counter's `from`.
    QString from() const;
    /// A metric's bars, from an answer's `series`, which lists only the windows that have events.
    ChartData chartOf(const QJsonValue& series, const QString& metric) const;

private:
    QString m_window;
    QList<QDateTime> m_starts;
};

} // namespace penstock
