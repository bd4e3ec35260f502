#pragma once

#include "core/io/file_lock.h"
#include "core/project/layout.h"

#include <functional>

// Who may run a project's pipelines: either its one daemon, or without that, one command for each pipeline.
// Each right lasts as long as its lock.

namespace penstock {

struct DaemonLocks {
    FileLock ofDaemon;
    FileLock ofProject;
};

Path daemonLockFile(const ProjectLayout& layout);

/// Refuses if there is a daemon. Waits for commands that are running pipelines, calling `onWait` first.
Result<DaemonLocks> lockForDaemon(const ProjectLayout& layout, const std::function<void()>& onWait);

/// Keeps a daemon from taking over. Nothing if one owns the project.
Result<std::optional<FileLock>> lockAgainstDaemon(const ProjectLayout& layout);

/// For a holder of the lock above. Without `onWait`, gives nothing if another command has the pipeline.
Result<std::optional<FileLock>> lockPipeline(const ProjectLayout& layout, const std::string& pipeline,
                                             const std::function<void()>& onWait = {});

/// Has the command that holds a pipeline's lock cancel its runs, as Ctrl-C would.
Result<void> interruptHolder(const ProjectLayout& layout, const std::string& pipeline);

} // namespace penstock
