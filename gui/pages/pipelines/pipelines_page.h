#pragma once

#include "gui/connection/pipeline_directory.h"
#include "gui/pages/pipelines/runs_view.h"

#include <QAction>
#include <QLabel>
#include <QLineEdit>

namespace penstock {

/// The list of pipelines, beside the runs of the chosen one.
class PipelinesPage : public Page {
    Q_OBJECT

public:
    PipelinesPage(Session& session, const PipelineDirectory& directory);

    void showPlace(const RunPlace& place);

private:
    void refresh() override;
    void list(bool keepsShown);
    void showChosen();
    QStringList chosenNames() const;

    const PipelineDirectory& m_directory;
    QLineEdit* m_search;
    RecordList* m_list;
    QLabel* m_title;
    QLabel* m_facts;
    RunsView* m_runs;
    QAction* m_pause;
    QString m_shown;
};

} // namespace penstock
