#pragma once

#include "core/model/result.h"

namespace penstock {

/// Reads the arguments, and carries out the command that they name.
Result<void> runCommandLine(int argc, char** argv);

} // namespace penstock
