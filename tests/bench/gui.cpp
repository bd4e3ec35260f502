#include "tests/bench/large_project.h"
#include "tests/bench/measure.h"
#include "tests/gui/desktop.h"
#include "tests/support/test_daemon.h"

#include <random>

namespace penstock {
namespace {

std::string tangledTasks(int count) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    std::string yaml = "tasks:\n  t0: {run: /bin/true}\n";
    for (int task = 1; task < count; ++task) {
        yaml += fmt::format("  t{}: {{run: /bin/true, needs: [t{}, t{}]}}\n", task, random() % task,
                            random() % task);
    }
    return yaml;
}

/// In milliseconds, the median of some rounds, each until the window is painted.
double timeOnScreen(Desktop& desktop, const std::string& what, const std::function<void()>& prepare,
                    const std::function<void()>& act) {
    const auto settle = [&] {
        prepare();
        Desktop::await("its data", [&] { return !desktop.window().workspace()->session().isBusy(); });
        desktop.window().repaint();
    };
    const auto timed = [&] {
        act();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::UpdateRequest);
        return Output();
    };
    return 1000 * measure({{what, timed, settle}}, 9).front().seconds;
}

} // namespace

void benchGui() {
    const TestProject project;
    fillLargeProject(project);
    project.pipeline("wide", tasksYaml(1000, false));
    project.ok({"run", "wide"});
    addHistory(project, 1, "'wide'");
    project.settings("listen: 127.0.0.1:0\nmax_log_mib: 2000");
    project.pipeline("tangled", tangledTasks(500));
    project.pipeline("noisy",
                     "tasks: {a: {run: 'yes a line of a very long log | head -c 1G; echo the end'}}");
    project.ok({"run", "tangled"});
    project.ok({"run", "noisy"});

    const TestDaemon daemon(project);
    Desktop desktop;
    fmt::print("gui: 1,000 pipelines and 100,000 stored runs, in a window of 1280x800\n");
    timeOnScreen(
        desktop, "attach, until the overview is complete",
        [&] { desktop.window().openFolder(project.path().c_str()); },
        [&] {
            desktop.window().openFolder(project.path().c_str());
            desktop.awaitLabel("Succeeded 1003");
        });

    Workspace& workspace = *desktop.window().workspace();
    const auto elsewhere = [&] { workspace.showPlace({"feed1"}); };
    elsewhere();
    auto& grid = desktop.find<StatusGrid>("grid");
    auto& views = desktop.find<QTabWidget>("views");
    const auto openGrid = [&] {
        workspace.showPlace({"wide"});
        Desktop::await("the grid", [&] {
            return grid.contents().rowCount() > 1000 && grid.contents().columnCount() == 100;
        });
    };
    reportAtMost("the grid opens",
                 timeOnScreen(desktop, "open a grid of 1,000 tasks by 100 runs", elsewhere, openGrid), 200,
                 "ms");
    static_cast<QSplitter*>(views.parentWidget()->parentWidget())->setSizes({1, 0});
    reportAtMost("it repaints",
                 timeOnScreen(
                     desktop, "repaint it, as tall as it can be", [] {}, [&] { grid.viewport()->repaint(); }),
                 16, "ms");

    // A mark is a change of state whose moment the benchmark chooses.
    const QString run = grid.contents().columns().last().key;
    const QModelIndex cell = grid.contents().index(1, 99);
    const auto mark = [&](const char* state, Status status) {
        return [&, state, status] {
            daemon.curl(fmt::format("/api/v1/runs/{}/tasks/t0/mark", run.toStdString()),
                        {"-d", fmt::format(R"({{"state": "{}", "reason": "x"}})", state)});
            Desktop::await("the new state", [&] { return grid.contents().statusAt(cell) == status; });
        };
    };
    reportAtMost("a change shows",
                 timeOnScreen(desktop, "mark a task in it by curl, until that shows",
                              mark("succeeded", Status::Succeeded), mark("failed", Status::Failed)),
                 100, "ms");

    reportAtMost("the log opens",
                 timeOnScreen(
                     desktop, "open a log of 1 GiB at its end",
                     [&] { workspace.showPlace({"feed1", 0, "t0"}); },
                     [&] {
                         workspace.showPlace({"noisy", 0, "a"});
                         Desktop::await("the log", [&] {
                             return desktop.find<QPlainTextEdit>("log").toPlainText().endsWith("the end\n");
                         });
                     }),
                 200, "ms");

    views.setCurrentIndex(1);
    const auto& graph = desktop.find<GraphView>("graph");
    reportAtMost("the graph opens",
                 timeOnScreen(desktop, "fetch, lay out and draw a graph of 500 tasks", elsewhere,
                              [&] {
                                  workspace.showPlace({"tangled"});
                                  Desktop::await("the graph", [&] { return graph.taskCount() == 500; });
                              }),
                 300, "ms");
}

} // namespace penstock
