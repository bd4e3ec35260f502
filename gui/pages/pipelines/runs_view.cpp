#include "gui/pages/pipelines/runs_view.h"

#include "gui/look/wording.h"

#include <QDate>
#include <QDateTime>
#include <QJsonArray>
#include <QModelIndex>
#include <QModelIndexList>
#include <QObject>
#include <QSettings>
#include <QVariantMap>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace penstock {
namespace {

// The first row stands for the run itself. No task's name has a space.
QString wholeRun() {
    return RunsView::tr("Whole run");
}

bool hasEnded(Status status) {
    return status > Status::Retrying;
}

} // namespace

RunsView::RunsView(Session& session)
    : Page(session, {}),
      m_tabs(new QTabWidget),
      m_grid(new StatusGrid("grid", tr("This pipeline has not run yet. Trigger it to see it here."))),
      m_graph(new GraphView),
      m_timeline(new TimelineView),
      m_trend(new Chart(tr("Trends show once the pipeline has run."))),
      m_pane(new TaskPane(session)) {
    m_tabs->setObjectName("views");
    m_tabs->addTab(m_grid, tr("Grid"));
    m_tabs->addTab(m_graph, tr("Graph"));
    m_tabs->addTab(m_timeline, tr("Timeline"));
    m_tabs->addTab(m_trend, tr("Durations"));
    m_tabs->setCurrentIndex(QSettings().value("layout/view").toInt());
    m_showOlder = addAction(tr("Older runs"), this, [this] { turnPage(m_older); });
    m_showNewest = addAction(tr("Newest"), this, [this] { turnPage(0); });
    m_tabs->setCornerWidget(row({button(m_showOlder), button(m_showNewest)}));
    m_tabs->cornerWidget()->hide();

    const auto any = [](Status status) { return status != Status::None; };
    const auto retryable = [this, any] { return chosen(any, false); };
    const auto markable = [this, any] {
        auto places = chosen(any, false);
        places.removeIf([](const RunPlace& place) { return place.task.isEmpty(); });
        return places;
    };
    const auto unfinished = [this] { return chosen(std::not_fn(hasEnded), true); };
    m_pane->addControls(row({button(addOperation(
                                 tr("Cancel…"), [=] { return !unfinished().isEmpty(); },
                                 [=, this] { operations().cancel(unfinished()); })),
                             button(addOperation(
                                 tr("Mark…"), [=] { return !markable().isEmpty(); },
                                 [=, this] { operations().mark(markable()); })),
                             button(addOperation(
                                        tr("Retry…"), [=] { return !retryable().isEmpty(); },
                                        [=, this] { operations().retry(retryable()); }, Qt::CTRL | Qt::Key_R),
                                    "primary")}));
    setContents(splitter("runs", Qt::Vertical, {{card({m_tabs}), 5}, {m_pane, 6}}), 0);

    const auto chooseTask = [this](const QString& task) {
        m_grid->choose({task, QString::number(m_current.run)});
    };
    connect(m_graph, &GraphView::taskClicked, this, chooseTask);
    connect(m_timeline, &RecordList::recordClicked, this,
            [=](const QJsonObject& task) { chooseTask(task["task"].toString()); });
    connect(m_pane, &Page::opened, this, [=](const RunPlace& place) { chooseTask(place.task); });
    connect(m_grid, &StatusGrid::chosenChanged, this, &RunsView::followChoice);
    connect(m_tabs, &QTabWidget::currentChanged, this, [this](int view) {
        QSettings().setValue("layout/view", view);
        readView();
    });
    m_clock.setSingleShot(true);
    connect(&m_clock, &QTimer::timeout, this, &Page::refreshSoon);
    connect(&session, &Session::happened, this, &RunsView::take);
    connect(&session, &Session::wasReset, this, [this] { m_isGridStale = true; });
}

void RunsView::showPlace(const RunPlace& place) {
    if (std::exchange(m_pipeline, place.pipeline) != place.pipeline) {
        m_grid->clear();
        m_tabs->cornerWidget()->hide();
    }
    m_wanted = place;
    turnPage(0);
}

void RunsView::turnPage(qint64 before) {
    m_before = before;
    m_wanted = m_wanted.value_or(RunPlace{m_pipeline});
    readGrid();
}

void RunsView::refresh() {
    if (m_isGridStale) {
        readGrid();
    }
    readView();
}

void RunsView::readGrid() {
    m_isGridStale = false;
    if (QObject* context = m_readingGrid.renew(); !m_pipeline.isEmpty()) {
        const QVariantMap query = m_before != 0 ? QVariantMap{{"before", m_before}} : QVariantMap();
        session().get(apiPath({"pipelines", m_pipeline, "grid"}, query), context,
                      [this](const QJsonObject& grid) { showGrid(grid); });
    }
}

void RunsView::showGrid(const QJsonObject& grid) {
    QList<StatusGridModel::Line> columns;
    for (const QJsonObject& run : objectsOf(grid["items"])) {
        QList<Status> cells{statusOf(run["state"])};
        for (const char digit : run["states"].toString().toLatin1()) {
            cells.append(digit == '.' ? Status::None : static_cast<Status>(digit - '0'));
        }
        const QString date = run["date"].toString();
        columns.prepend({idText(run["run"]),
                         QDate::fromString(date, Qt::ISODate),
                         tr("Run %1 for %2").arg(idText(run["run"]), dateText(run)),
                         cells,
                         {},
                         QDateTime::fromString(run["slot"].toString(), Qt::ISODateWithMs).time()});
    }
    m_older = grid["next"].toInteger();
    m_showOlder->setEnabled(m_older != 0);
    m_showNewest->setEnabled(m_before != 0);
    m_tabs->cornerWidget()->setVisible(m_older != 0 || m_before != 0);
    m_grid->setContents(QStringList(wholeRun()) + grid["tasks"].toVariant().toStringList(), columns);
    if (m_wanted || m_grid->chosen().isEmpty()) {
        chooseWanted();
    }
    updateActions();
}

void RunsView::chooseWanted() {
    const RunPlace wanted = std::exchange(m_wanted, {}).value_or(RunPlace());
    const StatusGridModel& model = m_grid->contents();
    const int found = model.columnOf(QString::number(wanted.run));
    if (found < 0 && wanted.run != 0 && m_before == 0) {
        m_wanted = wanted;
        turnPage(wanted.run + 1);
    } else if (model.columns().isEmpty()) {
        followChoice();
    } else {
        const auto& run = found >= 0 ? model.columns()[found] : model.columns().last();
        const qsizetype failed = run.cells.indexOf(Status::Failed, 1);
        const qsizetype urgent =
            failed > 0 ? failed : std::max<qsizetype>(run.cells.indexOf(Status::Running, 1), 0);
        m_grid->choose({model.rowOf(wanted.task) > 0 ? wanted.task : model.rows()[urgent], run.key});
    }
}

void RunsView::take(const QString& kind, const QJsonObject& details) {
    if (details["pipeline"] != m_pipeline && kind != "project") {
        return;
    }
    // Whoever has just triggered a run wants to see it.
    if (details["action"] == "trigger" && std::exchange(m_expectsRun, false)) {
        m_wanted = {m_pipeline, details["run"].toInteger()};
    }
    StatusGridModel& model = m_grid->contents();
    const int row = model.rowOf(kind == "task" ? details["task"].toString() : wholeRun());
    const int column = model.columnOf(idText(details["run"]));
    const bool isInGrid = (kind == "task" || kind == "run") && row >= 0 && column >= 0;
    if (isInGrid) {
        model.setCell(row, column, statusOf(details["state"]));
    }
    // A run's event also stands for the tasks that a retry reopened, and an answer under way may be older
    // than any event.
    m_isGridStale |= kind != "task" || !isInGrid || session().isBusy();
    refreshSoon();
}

void RunsView::followChoice() {
    const RunPlace before = std::exchange(
        m_current, chosen([](Status status) { return status != Status::None; }, false).value(0));
    m_pane->setPlace(m_current);
    m_graph->setChosen(m_current.task);
    m_timeline->choose(m_current.task);
    updateActions();
    if (before.run != m_current.run || m_tabs->currentWidget() == m_trend) {
        readView();
    }
}

void RunsView::readView() {
    QObject* context = m_readingView.renew();
    if (m_current.run == 0) {
        m_graph->setTasks({});
        m_timeline->setRun({});
        m_trend->setData({});
    } else if (m_tabs->currentWidget() == m_trend) {
        session().get(apiPath({"pipelines", m_pipeline, "grid"}, {{"task", m_current.task}}), context,
                      [this, task = m_current.task](const QJsonObject& grid) { showTrend(grid, task); });
    } else if (m_tabs->currentWidget() != m_grid) {
        session().get(apiPath({"runs", QString::number(m_current.run), "timeline"}), context,
                      [this](const QJsonObject& timeline) {
                          if (!timeline.contains("ended")) {
                              m_clock.start(1000);
                          }
                          if (m_tabs->currentWidget() == m_graph) {
                              m_graph->setTasks(objectsOf(timeline["tasks"]));
                          } else {
                              m_timeline->setRun(timeline);
                              m_timeline->choose(m_current.task);
                          }
                      });
    }
}

void RunsView::showTrend(const QJsonObject& grid, const QString& task) {
    ChartData chart{.series = {{wholeRun(), {}}, {task, {}, Status::Learning}}, .format = durationText};
    for (const QJsonObject& run : objectsOf(grid["items"]) | std::views::reverse) {
        chart.labels.append(dateText(run));
        chart.marks.append(statusOf(run["state"]));
        chart.series[0].values.append(run.contains("ended") ? secondsTaken(run).value_or(NAN) : NAN);
        chart.series[1].values.append(run["task_seconds"].toDouble(NAN));
    }
    chart.series.resize(task.isEmpty() ? 1 : 2);
    m_trend->setData(std::move(chart));
}

QList<RunPlace> RunsView::chosen(const std::function<bool(Status)>& isWanted, bool byRun) const {
    const StatusGridModel& model = m_grid->contents();
    QModelIndexList cells = m_grid->selectionModel()->selectedIndexes();
    std::ranges::sort(cells, {},
                      [](const QModelIndex& cell) { return std::pair(cell.column(), cell.row()); });
    QList<RunPlace> places;
    for (const QModelIndex& cell : cells) {
        if (isWanted(model.statusAt(byRun ? cell.siblingAtRow(0) : cell))) {
            places.append({m_pipeline, model.columns()[cell.column()].key.toLongLong(),
                           cell.row() > 0 ? model.rows()[cell.row()] : ""});
        }
    }
    return places;
}

} // namespace penstock
