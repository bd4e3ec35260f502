#pragma once

#include "gui/widgets/record_list.h"

#include <QJsonObject>

namespace penstock {

/// A Gantt chart of one run: a bar for every attempt, after a thin one for the time that it was ready and
/// waited.
class TimelineView : public RecordList {
    Q_OBJECT

public:
    TimelineView();

    void setRun(const QJsonObject& timeline);

private:
    QList<Bar> barsOf(const QJsonObject& task) const;

    qint64 m_start = 0;
    qint64 m_end = 1;
};

} // namespace penstock
