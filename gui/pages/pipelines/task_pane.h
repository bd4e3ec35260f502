#pragma once

#include "gui/pages/page.h"
#include "gui/pages/pipelines/log_view.h"
#include "gui/widgets/parts.h"
#include "gui/widgets/rules_view.h"

#include <QJsonObject>
#include <QLabel>
#include <QPlainTextEdit>
#include <QTabWidget>
#include <QTimer>
#include <QWidget>

namespace penstock {

/// One task of one run: how it stands and why, its log, its rules, and what it runs.
class TaskPane : public Page {
    Q_OBJECT

public:
    explicit TaskPane(Session& session);

    /// Without a task it shows the run, and without a run nothing.
    void setPlace(const RunPlace& place);
    /// For buttons beside its title.
    void addControls(QWidget* controls);

private:
    void refresh() override;
    void showTask(const QJsonObject& task);
    void showRun(const QJsonObject& run);
    static QString standingOf(const QJsonObject& task);

    RunPlace m_place;
    QJsonObject m_task;
    StatusBadge* m_badge;
    QLabel* m_title;
    QLabel* m_facts;
    QLabel* m_message;
    QWidget* m_header;
    QTabWidget* m_tabs;
    LogView* m_log;
    RulesView* m_rules;
    QPlainTextEdit* m_script;
    RecordList* m_tasks;
    QTimer m_poll;
    QTimer m_patience;
    Latest m_reading;
};

} // namespace penstock
