#pragma once

#include "gui/pages/page.h"
#include "gui/widgets/chart.h"
#include "gui/widgets/rules_view.h"
#include "gui/widgets/status_grid.h"

#include <QAction>
#include <QJsonObject>
#include <QLabel>
#include <QMap>

namespace penstock {

/// Checks by dates, with the rules of the chosen date and the history of the chosen rule.
class QualityPage : public Page {
    Q_OBJECT

public:
    explicit QualityPage(Session& session);

private:
    void refresh() override;
    void showChecks(const QList<QJsonObject>& checks);
    void readChosen();
    void showHistory();
    /// Each with its check's `pipeline`, `task` and `table`.
    QList<QJsonObject> chosenDays() const;

    StatusGrid* m_map;
    RulesView* m_rules;
    Chart* m_chart;
    QLabel* m_title;
    QLabel* m_chartTitle;
    QLabel* m_finding;
    QAction* m_open;
    QMap<StatusGrid::Cell, QJsonObject> m_days;
    QList<QJsonObject> m_history;
    QJsonObject m_shown;
    Latest m_reading;
    Latest m_readingDay;
};

} // namespace penstock
