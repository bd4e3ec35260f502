#include "gui/pages/pipelines/task_pane.h"

#include "gui/look/wording.h"

#include <QBoxLayout>
#include <QLayout>
#include <QObject>
#include <QRegularExpression>
#include <QSizePolicy>
#include <QVBoxLayout>

#include <algorithm>

namespace penstock {

TaskPane::TaskPane(Session& session)
    : Page(session, {}),
      m_badge(new StatusBadge(22)),
      m_title(label({}, "heading")),
      m_facts(label({}, "faint")),
      m_message(paragraph()),
      m_header(row({m_badge, m_title, m_facts})),
      m_tabs(new QTabWidget),
      m_log(new LogView(session)),
      m_rules(new RulesView),
      m_script(codeView()),
      m_tasks(new RecordList(
          "runTasks", "task", tr("Choose a run or a task above."),
          {{tr("Task"), 24, entry("task"), [](const QJsonObject& task) { return statusOf(task["state"]); }},
           numberField(tr("Took"), 8, takenText),
           {tr("Result"), 0, standingOf}})) {
    setObjectName("taskPane");
    m_title->setMaximumWidth(300);
    m_facts->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_message->setMaximumHeight(3 * fontMetrics().lineSpacing());
    m_tabs->addTab(m_log, tr("Log"));
    m_tabs->addTab(m_rules, tr("Rules"));
    m_tabs->addTab(m_script, {});
    auto* either = new QWidget;
    auto* layout = new QVBoxLayout(either);
    layout->setContentsMargins({});
    layout->addWidget(m_tabs);
    layout->addWidget(m_tasks);
    setContents(card({m_header, m_message, either}), 0);
    showRun({});

    connect(m_tasks, &RecordList::recordClicked, this, [this](const QJsonObject& task) {
        Q_EMIT opened({m_place.pipeline, m_place.run, task["task"].toString()});
    });
    connect(&session, &Session::happened, this, [this](const QString& /*kind*/, const QJsonObject& details) {
        if (details["run"] == m_place.run) {
            refreshSoon();
        }
    });
    m_patience.setSingleShot(true);
    connect(&m_patience, &QTimer::timeout, this, [this] { showRun({}); });
    // A log grows, and a wait's reason changes, without any event.
    m_poll.setSingleShot(true);
    m_poll.setInterval(500);
    connect(&m_poll, &QTimer::timeout, this, &Page::refreshSoon);
}

void TaskPane::addControls(QWidget* controls) {
    m_header->layout()->addWidget(controls);
    static_cast<QBoxLayout*>(m_header->layout())->setStretchFactor(m_facts, 1);
}

void TaskPane::setPlace(const RunPlace& place) {
    if (place.run != m_place.run || place.task != m_place.task) {
        m_place = place;
        m_task = {};
        refresh();
        // What it showed must not pass for the new place while the daemon is away or slow.
        m_patience.start(session().isOnline() ? 300 : 0);
    }
}

void TaskPane::refresh() {
    QObject* context = m_reading.renew();
    if (m_place.run == 0) {
        showRun({});
    } else if (m_place.task.isEmpty()) {
        session().get(apiPath({"runs", QString::number(m_place.run)}), context,
                      [this](const QJsonObject& run) { showRun(run); });
    } else {
        session().get(apiPath({"runs", QString::number(m_place.run), "tasks", m_place.task}), context,
                      [this](const QJsonObject& task) { showTask(task); });
    }
}

QString TaskPane::standingOf(const QJsonObject& task) {
    return task.contains("waiting_for") ? tr("Waits for %1").arg(task["waiting_for"].toString())
                                        : task["progress"].toString(task["message"].toString());
}

void TaskPane::showTask(const QJsonObject& task) {
    m_patience.stop();
    const QJsonObject before = std::exchange(m_task, task);
    const bool showsScript = m_tabs->currentWidget() == m_script;
    const Status status = statusOf(task["state"]);
    m_badge->setStatus(status);
    m_title->setText(m_place.task);
    m_facts->setText(
        QStringList{stateText(status), dateText(task), tr("run %1").arg(m_place.run), takenText(task)}
            .filter(QRegularExpression("."))
            .join("  ·  "));
    m_message->setText(standingOf(task).left(1000));
    m_message->setToolTip(plainTip(standingOf(task)));
    m_message->setVisible(!m_message->text().isEmpty());

    m_log->setTask(task);
    if (before["rules"] != task["rules"] || before.isEmpty()) {
        m_rules->setRules(objectsOf(task["rules"]), false);
    }
    if (before["script"] != task["script"]) {
        m_script->setPlainText(task["script"].toString());
    }
    m_tabs->setTabText(2, task["kind"] == "sql"   ? tr("SQL")
                          : task["kind"] == "run" ? tr("Command")
                                                  : tr("Settings"));
    m_tabs->setTabVisible(1, task.contains("rules") || task["kind"] == "check");
    if (before.isEmpty()) {
        m_tabs->setCurrentIndex(
            task.contains("rules") && (task["kind"] == "check" || status == Status::Failed) ? 1
            : showsScript                                                                   ? 2
                                                                                            : 0);
    }
    m_tasks->hide();
    m_tabs->show();
    if (status <= Status::Retrying) {
        m_poll.start();
    }
}

void TaskPane::showRun(const QJsonObject& run) {
    m_patience.stop();
    m_badge->setStatus(statusOf(run["state"]));
    m_title->setText(run.isEmpty() ? "" : tr("Run %1").arg(m_place.run));
    m_facts->setText(QStringList{stateText(run["state"]), dateText(run), takenText(run),
                                 matchText(run["params"].toObject())}
                         .filter(QRegularExpression("."))
                         .join("  ·  "));
    m_message->setText(standingOf(run));
    m_message->setVisible(run.contains("waiting_for"));

    QList<QJsonObject> tasks;
    const QJsonObject byName = run["tasks"].toObject();
    for (auto task = byName.begin(); task != byName.end(); ++task) {
        tasks.emplace_back(task->toObject())["task"] = task.key();
    }
    std::ranges::stable_sort(tasks, {},
                             [](const QJsonObject& task) { return task["started"].toString("never"); });
    m_tasks->setRecords(tasks);
    m_tabs->hide();
    m_tasks->show();
}

} // namespace penstock
