#include "gui/pages/alert_fields.h"

#include "gui/look/wording.h"

#include <QCoreApplication>

namespace penstock {

Status statusOfAlert(const QJsonObject& alert) {
    return alert.contains("ended") ? Status::Succeeded : statusOf(alert["labels"]["severity"]);
}

RunPlace placeOfAlert(const QJsonObject& alert) {
    return {alert["labels"]["pipeline"].toString(), alert["facts"]["run"].toString().toLongLong(),
            alert["labels"]["task"].toString()};
}

QString standingOfAlert(const QJsonObject& alert) {
    return alert.contains("ended") ? QCoreApplication::translate("Alert", "Resolved")
           : alert.contains("cause")
               ? QCoreApplication::translate("Alert", "Follows from %1").arg(idText(alert["cause"]))
           : alert.contains("silence")      ? QCoreApplication::translate("Alert", "Silenced")
           : alert.contains("acknowledged") ? QCoreApplication::translate("Alert", "Acknowledged")
                                            : QCoreApplication::translate("Alert", "Firing");
}

} // namespace penstock
