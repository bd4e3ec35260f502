#pragma once

#include "gui/pages/page.h"
#include "gui/widgets/chart.h"

#include <QLabel>

namespace penstock {

/// How fresh each table that transfers write to is, and what each load did.
class TransfersPage : public Page {
    Q_OBJECT

public:
    explicit TransfersPage(Session& session);

private:
    void refresh() override;
    void readLoads();
    static QList<Field> targetFields();
    static QList<Field> loadFields();

    RecordList* m_targets;
    RecordList* m_loads;
    Chart* m_chart;
    QLabel* m_title;
    Latest m_reading;
    Latest m_readingLoads;
};

} // namespace penstock
