#pragma once

#include "core/model/extensions.h"
#include "core/project/project_settings.h"
#include "core/project/reading/problems.h"
#include "core/project/secret.h"

namespace penstock {

/// Reports every mistake in `penstock.yaml`, and returns the secrets that it names.
std::set<Secret> checkSettings(const ProjectSettings& settings, const Extensions& extensions,
                               Problems& problems);

} // namespace penstock
