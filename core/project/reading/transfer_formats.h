#pragma once

#include "core/model/setting.h"

namespace penstock {

/// A transfer's mode and other settings fit its target: a served table, or a connection's table.
Result<void> checkTransfer(const Setting& transfer);

} // namespace penstock
