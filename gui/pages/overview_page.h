#pragma once

#include "gui/connection/pipeline_directory.h"
#include "gui/pages/page.h"
#include "gui/widgets/parts.h"

#include <QJsonObject>
#include <QLabel>
#include <QTimer>

namespace penstock {

/// Whether all is well, and if not, what to look at first.
class OverviewPage : public Page {
    Q_OBJECT

public:
    OverviewPage(Session& session, const PipelineDirectory& directory);

Q_SIGNALS:
    void alertOpened(qint64 id);

private:
    void refresh() override;
    void showStatus(const QJsonObject& status);
    void showHeadline();
    void showPipelines();
    QList<RunPlace> retryable() const;

    static QList<Field> runningFields();
    static QList<Field> healthFields();

    const PipelineDirectory& m_directory;
    StatusBadge* m_badge;
    QLabel* m_headline;
    QLabel* m_summary;
    RecordList* m_attention;
    RecordList* m_running;
    RecordList* m_latest;
    RecordList* m_next;
    RecordList* m_capacity;
    RecordList* m_health;
    QJsonObject m_status;
    Latest m_reading;
    QTimer m_clock;
};

} // namespace penstock
