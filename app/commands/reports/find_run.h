#pragma once

#include "app/commands/commands.h"

namespace penstock {

/// The run of the options' pipeline that they name, with its tasks; or else its newest that has begun.
Result<Json> findRunOf(Client& client, const Options& options);

} // namespace penstock
