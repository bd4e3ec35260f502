#pragma once

#include "core/model/extensions.h"
#include "core/project/project_settings.h"
#include "core/project/reading/problems.h"
#include "core/project/secret.h"

namespace penstock {

/// Reports every mistake in `penstock.yaml`. Adds every secret that it names to `allSecrets`, and returns
/// those of its connections.
std::set<Secret> checkSettings(const ProjectSettings& settings, const Extensions& extensions,
                               Problems& problems, std::set<Secret>& allSecrets);

} // namespace penstock
