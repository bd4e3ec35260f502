#pragma once

#include "core/project/layout.h"

namespace penstock {

/// The files through which an attempt's processes and their owner talk. Only the log and status outlast the
/// attempt.
class AttemptFiles {
public:
    AttemptFiles(const ProjectLayout& layout, RunId run, std::string_view task, int attempt)
        : m_stem(layout.runFolder(run) / fmt::format("{}.{}", task, attempt)) {}

    Path log() const { return m_stem + ".log"; }
    Path status() const { return m_stem + ".status"; }
    Path order() const { return m_stem + ".order"; }
    Path progress() const { return m_stem + ".progress"; }
    Path result() const { return m_stem + ".result"; }

    /// The last line of the log that is not blank, cut short if it is long; or nothing.
    std::string lastLogLine() const;
    void discardWorkerFiles() const;

private:
    std::string m_stem;
};

} // namespace penstock
