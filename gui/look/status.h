#pragma once

#include <QColor>
#include <QJsonValue>
#include <QPixmap>

#include <cstdint>

namespace penstock {

/// All that a task, a run, a verdict or an alert can show as. Each has a glyph as well as a colour. The first
/// are in the order of the API's task states.
enum class Status : std::uint8_t {
    Waiting,
    Running,
    Retrying,
    Succeeded,
    Failed,
    Blocked,
    Skipped,
    Cancelled,
    Warning,
    Learning,
    NoData,
    Error,
    Paused,
    None
};

/// From a state, an outcome, a verdict or a severity.
Status statusOf(const QJsonValue& name);
/// That name in the user's language.
QString stateText(const QJsonValue& name);
QString stateText(Status status);
QColor colourOf(Status status);

/// A tile with the glyph. What needs attention is solid, and the rest pale.
QPixmap badge(Status status, int size, qreal pixelRatio);

} // namespace penstock
