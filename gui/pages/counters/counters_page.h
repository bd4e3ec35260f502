#pragma once

#include "gui/pages/counters/counts_view.h"
#include "gui/pages/page.h"
#include "gui/widgets/parts.h"

namespace penstock {

/// One counter at a time: its counts as they grow, how far its tailers have come, and what is wrong.
class CountersPage : public Page {
    Q_OBJECT

public:
    explicit CountersPage(Session& session);

private:
    void refresh() override;
    void showChosen();
    void showCondition(const QJsonObject& counter);
    static QList<Field> tailerFields();

    ChoiceBox* m_choice;
    StatusBadge* m_badge;
    QLabel* m_condition;
    QLabel* m_problems;
    QLabel* m_advice;
    RecordList* m_tailers;
    CountsView* m_counts;
    QJsonObject m_list;
    QTimer m_clock;
    Latest m_reading;
};

} // namespace penstock
