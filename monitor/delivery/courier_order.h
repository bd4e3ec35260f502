#pragma once

#include "core/model/alert.h"
#include "monitor/errands.h"

// What `penstock-courier` can be asked. It answers with a receipt.
namespace penstock {

Errands::Order courierOrder(const Setting& channel, const ProjectSettings& project, const Path& courier,
                            const Notification& notification, const std::string& ticket);
/// To connect, and for mail to log in, but send nothing.
Errands::Order courierTrial(const Setting& channel, const ProjectSettings& project, const Path& courier);

/// The heartbeat as a channel, if the project has one.
Setting heartbeatChannel(const ProjectSettings& project);

} // namespace penstock
