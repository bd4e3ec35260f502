#pragma once

#include "gui/connection/session.h"

#include <QHash>
#include <QJsonObject>
#include <QObject>
#include <QSystemTrayIcon>
#include <QTimer>

namespace penstock {

/// An icon in the desktop's tray that shows whether alerts are firing, and a notice for new ones.
class AlertTray : public QSystemTrayIcon {
    Q_OBJECT

public:
    AlertTray(Session& session, QObject* parent);

Q_SIGNALS:
    /// With the newest alert that it told of, if any.
    void chosen(qint64 alert);

private:
    void refresh();

    Session& m_session;
    std::optional<QHash<qint64, int>> m_revisionsSeen;
    qint64 m_newest = 0;
    QTimer m_gathering;
    Latest m_reading;
};

} // namespace penstock
