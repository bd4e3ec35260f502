#pragma once

#include "gui/actions/operator_actions.h"
#include "gui/widgets/record_model.h"

#include <QJsonObject>

namespace penstock {

// What lists of alerts have in common.

Status statusOfAlert(const QJsonObject& alert);
/// Without a pipeline if it is about none.
RunPlace placeOfAlert(const QJsonObject& alert);
/// Firing, acknowledged, silenced, resolved…
QString standingOfAlert(const QJsonObject& alert);

} // namespace penstock
