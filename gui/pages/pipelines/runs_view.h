#pragma once

#include "gui/pages/pipelines/graph_view.h"
#include "gui/pages/pipelines/task_pane.h"
#include "gui/pages/pipelines/timeline_view.h"
#include "gui/widgets/chart.h"
#include "gui/widgets/status_grid.h"

#include <QAction>
#include <QJsonObject>
#include <QTabWidget>

#include <functional>
#include <optional>

namespace penstock {

/// One pipeline's runs as a grid, a graph, a timeline and trends, above the chosen task.
class RunsView : public Page {
    Q_OBJECT

public:
    explicit RunsView(Session& session);

    /// Without a run it chooses the newest, and without a task the one that most needs attention.
    void showPlace(const RunPlace& place);

    /// The next run that is triggered will be chosen.
    void expectRun() { m_expectsRun = true; }

private:
    void refresh() override;
    void readGrid();
    void readView();
    void showGrid(const QJsonObject& grid);
    void showTrend(const QJsonObject& grid, const QString& task);
    void take(const QString& kind, const QJsonObject& details);
    void chooseWanted();
    void followChoice();
    void turnPage(qint64 before);
    /// Those whose status, or with `byRun` whose run's, passes the test.
    QList<RunPlace> chosen(const std::function<bool(Status)>& isWanted, bool byRun) const;

    QString m_pipeline;
    std::optional<RunPlace> m_wanted;
    RunPlace m_current;
    qint64 m_before = 0; ///< 0 while the newest runs are shown.
    qint64 m_older = 0;
    bool m_expectsRun = false;
    bool m_isGridStale = true;
    QTabWidget* m_tabs;
    StatusGrid* m_grid;
    GraphView* m_graph;
    TimelineView* m_timeline;
    Chart* m_trend;
    TaskPane* m_pane;
    QAction* m_showOlder;
    QAction* m_showNewest;
    QTimer m_clock;
    Latest m_readingGrid;
    Latest m_readingView;
};

} // namespace penstock
