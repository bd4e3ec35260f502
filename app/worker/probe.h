#pragma once

#include "core/project/layout.h"

namespace penstock {

/// Takes one look for a probe, by the order on standard input, and prints what it found.
Result<void> probeOnce(const ProjectLayout& layout);

} // namespace penstock
