#include "gui/pages/alerts_page.h"

#include "gui/look/wording.h"
#include "gui/pages/alert_fields.h"
#include "gui/widgets/parts.h"

#include <QAbstractItemView>
#include <QObject>
#include <QWidget>

namespace penstock {
namespace {

QString deliveriesOf(const QJsonObject& alert) {
    QStringList parts;
    for (const QJsonObject& delivery : objectsOf(alert["deliveries"])) {
        parts.append(delivery["channel"].toString() +
                     (delivery["state"] == "delivered" ? "" : " (" + stateText(delivery["state"]) + ")"));
    }
    return parts.join(", ");
}

} // namespace

QList<Field> AlertsPage::alertFields() {
    return {{tr("Alert"), 19,
             [](const QJsonObject& alert) { return alert["labels"]["alertname"].toString(); }, statusOfAlert},
            {tr("Summary"), 0, entry("summary")},
            {tr("State"), 15, standingOfAlert},
            {tr("Sent to"), 17, deliveriesOf},
            {tr("Since"), 16, [](const QJsonObject& alert) { return timeText(alert["started"]); }}};
}

AlertsPage::AlertsPage(Session& session)
    : Page(session, {"alert", "delivery", "audit", "project"}),
      m_alerts(new RecordList("alerts", "id", tr("There has been no alert."), alertFields())),
      m_silences(new RecordList(
          "silences", "id", tr("Nothing is silenced."),
          {{{},
            0,
            [](const QJsonObject& silence) {
                return matchText(silence["match"].toObject()) + ": " + silence["reason"].toString();
            }},
           numberField({}, 11, [](const QJsonObject& silence) { return relativeText(silence["ends"]); })})),
      m_channels(new RecordList(
          "channels", "channel", tr("Alerts are sent nowhere. Add channels to penstock.yaml."),
          {{{},
            14,
            entry("channel"),
            [](const QJsonObject& channel) {
                return channel.contains("error")   ? Status::Failed
                       : channel.contains("tried") ? Status::Succeeded
                                                   : Status::Waiting;
            }},
           {{}, 9, entry("type")},
           {{},
            0,
            [](const QJsonObject& channel) {
                return channel["error"].toString(channel.contains("tried") ? relativeText(channel["tried"])
                                                                           : tr("Not used yet"));
            }}})),
      m_title(paragraph("heading")),
      m_details(codeView()) {
    const auto anyFiring = [this] { return !chosenFiring().isEmpty(); };
    QAction* acknowledge = addOperation(
        tr("Acknowledge…"), anyFiring, [this] { operations().acknowledge(chosenFiring()); },
        Qt::CTRL | Qt::Key_E);
    QAction* silence =
        addOperation(tr("Silence…"), anyFiring, [this] { operations().silence(chosenFiring()); });
    QAction* resolve =
        addOperation(tr("Close…"), anyFiring, [this] { operations().resolve(chosenFiring()); });
    QAction* end = addOperation(
        tr("End…"), [this] { return !m_silences->chosen().isEmpty(); },
        [this] { operations().endSilences(m_silences->chosen()); });
    QAction* test = addOperation(
        tr("Test…"), [this] { return !m_channels->chosen().isEmpty(); },
        [this] { operations().testChannels(m_channels->chosen()); });
    m_jump = addAction(tr("Go to the cause"), this, [this] {
        if (const QJsonObject alert = m_alerts->current(); !m_alerts->choose(alert["cause"])) {
            Q_EMIT opened(placeOfAlert(alert));
        }
    });

    QWidget* side =
        splitter("alertsSide", Qt::Vertical,
                 {{card({row({label(tr("Silences"), "heading"), nullptr, button(end)}), m_silences}), 1},
                  {card({row({label(tr("Channels"), "heading"), nullptr, button(test)}), m_channels}), 1}});
    setContents(column(
        {row({label(tr("Alerts"), "headline"), nullptr, button(m_jump), button(resolve), button(silence),
              button(acknowledge, "primary")}),
         splitter(
             "alerts", Qt::Vertical,
             {{card({m_alerts}), 1},
              {splitter("alertsBelow", Qt::Horizontal, {{card({m_title, m_details}), 2}, {side, 1}}), 1}})}));
    for (RecordList* list : {m_alerts, m_silences, m_channels}) {
        connect(list, &RecordList::chosenChanged, this, &AlertsPage::showDetails);
    }
    connect(m_alerts, &QAbstractItemView::doubleClicked, m_jump, &QAction::trigger);
    showDetails();
}

void AlertsPage::showAlert(qint64 id) {
    m_wanted = id;
    refreshSoon();
}

void AlertsPage::refresh() {
    QObject* context = m_reading.renew();
    session().getAll({"alerts"}, {}, "before", context, [this, context](const QList<QJsonObject>& firing) {
        session().getAll(
            {"alerts"}, {{"all", true}}, "before", context,
            [this, firing](QList<QJsonObject> past) {
                past.removeIf([](const QJsonObject& alert) { return !alert.contains("ended"); });
                m_alerts->setRecords(firing + past);
                if (!m_alerts->choose(std::exchange(m_wanted, 0)) && m_alerts->chosen().isEmpty()) {
                    m_alerts->choose(m_alerts->records().value(0).value("id"));
                }
                showDetails();
            },
            500);
    });
    session().getAll({"silences"}, {}, "before", context,
                     [this](const QList<QJsonObject>& silences) { m_silences->setRecords(silences); });
    session().get(apiPath({"channels"}), context,
                  [this](const QJsonObject& page) { m_channels->setRecords(objectsOf(page["items"])); });
}

void AlertsPage::showDetails() {
    const QJsonObject alert = m_alerts->current();
    QStringList lines{alert["details"].toString(), "", matchText(alert["labels"].toObject())};
    if (alert.contains("acknowledged")) {
        lines.append(tr("Acknowledged by %1 at %2")
                         .arg(alert["acknowledged_by"].toString(), timeText(alert["acknowledged"])));
    }
    if (alert.contains("ended")) {
        lines.append(tr("Resolved at %1: %2").arg(timeText(alert["ended"]), alert["resolution"].toString()));
    }
    for (const QJsonObject& delivery : objectsOf(alert["deliveries"])) {
        lines.append(tr("To %1: %2 %3")
                         .arg(delivery["channel"].toString(), stateText(delivery["state"]),
                              delivery["error"].toString(timeText(delivery["ended"]))));
    }
    m_title->setText(alert["summary"].toString(tr("Choose an alert to see its details.")));
    if (const QString text = lines.join('\n').trimmed(); text != m_details->toPlainText()) {
        m_details->setPlainText(text);
    }
    m_jump->setEnabled(!placeOfAlert(alert).pipeline.isEmpty());
    updateActions();
}

QList<QJsonObject> AlertsPage::chosenFiring() const {
    auto alerts = m_alerts->chosen();
    alerts.removeIf([](const QJsonObject& alert) { return alert.contains("ended"); });
    return alerts;
}

} // namespace penstock
