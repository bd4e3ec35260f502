#pragma once

#include "app/client/client.h"
#include "core/io/file_lock.h"

namespace penstock {

/// The control API over a scheduler in this process, for a project without a daemon. `lock` keeps one from
/// starting; without it, the project has no state yet, and none is made. Runs whose command died are settled
/// as cancelled.
Result<std::unique_ptr<Client>> openDirect(const ProjectLayout& layout, std::optional<FileLock> lock,
                                           Client::Purpose purpose);

} // namespace penstock
