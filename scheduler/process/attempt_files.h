#pragma once

#include "core/project/layout.h"
#include "scheduler/runner.h"
#include "scheduler/shim/status_file.h"

namespace penstock {

/// The files through which an attempt's processes and their owner talk. Only the log and status outlast the
/// attempt.
class AttemptFiles {
public:
    AttemptFiles(const ProjectLayout& layout, const AttemptId& id);

    /// Missing if the attempt printed nothing.
    Path log() const { return m_stem + ".log"; }
    /// Shared with other attempts of the run.
    shim::StatusPlace status() const;
    /// Where a command writes its outputs.
    Path output() const { return m_stem + ".output"; }
    Path order() const { return m_stem + ".order"; }
    Path progress() const { return m_stem + ".progress"; }
    Path result() const { return m_stem + ".result"; }

    /// The last line of the log that is not blank, cut short if it is long; or nothing.
    std::string lastLogLine() const { return endOfLog(1, 300); }
    std::string endOfLog(std::size_t lines, std::int64_t bytes) const;
    /// Sets room aside, so that a disk that fills while the command works does not cost it its outputs.
    Result<void> reserveOutput() const;
    /// The `KEY=VALUE` lines of the output file, if there is one.
    Result<Params> readOutputs() const;
    void discardWorkFiles() const;

private:
    std::string m_stem;
};

} // namespace penstock
