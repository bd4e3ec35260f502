#pragma once

#include "gui/pages/page.h"

#include <QAction>
#include <QJsonObject>
#include <QLabel>
#include <QPlainTextEdit>

namespace penstock {

/// Alerts with their deliveries, silences, and channels.
class AlertsPage : public Page {
    Q_OBJECT

public:
    explicit AlertsPage(Session& session);

    void showAlert(qint64 id);

private:
    void refresh() override;
    void showDetails();
    QList<QJsonObject> chosenFiring() const;
    static QList<Field> alertFields();

    RecordList* m_alerts;
    RecordList* m_silences;
    RecordList* m_channels;
    QLabel* m_title;
    QPlainTextEdit* m_details;
    QAction* m_jump;
    qint64 m_wanted = 0;
    Latest m_reading;
};

} // namespace penstock
