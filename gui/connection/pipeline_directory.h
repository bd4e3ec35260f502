#pragma once

#include "gui/connection/session.h"

#include <QJsonObject>
#include <QMap>
#include <QObject>
#include <QSet>
#include <QTimer>

namespace penstock {

/// Every pipeline with its last runs, kept current by reading again only those that events name.
class PipelineDirectory : public QObject {
    Q_OBJECT

public:
    explicit PipelineDirectory(Session& session);

    /// By name.
    const QMap<QString, QJsonObject>& pipelines() const { return m_pipelines; }

Q_SIGNALS:
    void changed();

private:
    void readAll();
    void readStale();

    Session& m_session;
    QMap<QString, QJsonObject> m_pipelines;
    QSet<QString> m_stale;
    QTimer m_timer;
    Latest m_reading;
};

} // namespace penstock
