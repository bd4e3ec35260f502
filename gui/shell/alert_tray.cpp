#include "gui/shell/alert_tray.h"

#include "gui/look/status.h"

#include <QIcon>

#include <algorithm>

namespace penstock {

AlertTray::AlertTray(Session& session, QObject* parent)
    : QSystemTrayIcon(QIcon(badge(Status::Waiting, 32, 2)), parent), m_session(session) {
    m_gathering.setSingleShot(true);
    m_gathering.setInterval(1000);
    connect(&m_gathering, &QTimer::timeout, this, &AlertTray::refresh);
    connect(&session, &Session::onlineChanged, this, &AlertTray::refresh);
    connect(&session, &Session::happened, this, [this](const QString& kind) {
        if (kind == "alert" && !m_gathering.isActive()) {
            m_gathering.start();
        }
    });
    connect(this, &QSystemTrayIcon::activated, this, [this] { Q_EMIT chosen(0); });
    connect(this, &QSystemTrayIcon::messageClicked, this, [this] { Q_EMIT chosen(m_newest); });
    show();
}

void AlertTray::refresh() {
    if (!m_session.isOnline()) {
        setIcon(badge(Status::Error, 32, 2));
        setToolTip(m_session.trouble());
        return;
    }
    m_session.get(apiPath({"alerts"}, {{"limit", 1000}}), m_reading.renew(), [this](const QJsonObject& page) {
        auto alerts = objectsOf(page["items"]);
        alerts.removeIf([](const QJsonObject& alert) { return alert.contains("cause"); });
        const bool isCritical = std::ranges::any_of(
            alerts, [](const QJsonObject& alert) { return alert["labels"]["severity"] == "critical"; });
        setIcon(badge(alerts.isEmpty() ? Status::Succeeded
                      : isCritical     ? Status::Failed
                                       : Status::Warning,
                      32, 2));
        setToolTip(tr("Alerts firing: %1").arg(alerts.size()));

        // What was firing before the dashboard came is on the overview already.
        const auto seen = std::exchange(m_revisionsSeen, QHash<qint64, int>());
        alerts.removeIf([&](const QJsonObject& alert) {
            const int revision = (*m_revisionsSeen)[alert["id"].toInteger()] = alert["revision"].toInt();
            return !seen || seen->value(alert["id"].toInteger(), -1) == revision || alert.contains("silence");
        });
        if (!alerts.isEmpty()) {
            m_newest = alerts.first()["id"].toInteger();
            // Desktops take a notice's text for markup.
            showMessage(tr("New alerts: %1").arg(alerts.size()),
                        alerts.first()["summary"].toString().toHtmlEscaped(), icon());
        }
    });
}

} // namespace penstock
