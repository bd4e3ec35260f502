#pragma once

#include "core/io/file.h"

namespace penstock {

/// Carries out a work order in this process, from the project's folder, and leaves the result beside the
/// order. Fails only if it cannot read the one or write the other.
Result<void> work(const Path& orderFile);

} // namespace penstock
