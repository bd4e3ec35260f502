#pragma once

#include "core/project/pipeline.h"
#include "core/project/reading/formats.h"
#include "core/project/reading/problems.h"

namespace penstock {

/// Turns pipeline files into pipelines. `project` and `extensions` must outlive it.
class PipelineReader {
public:
    PipelineReader(const ProjectSettings& project, const Extensions& extensions, bool checksReferences);

    /// Reports every mistake in `file`, and adds the secrets it names. The result is of use only without
    /// mistakes.
    Pipeline read(const std::string& name, const Setting& file, Problems& problems,
                  std::set<Secret>& secrets) const;

private:
    TaskSpec readTask(const Setting& entry, const Setting& defaults, const Formats& formats,
                      Problems& problems) const;
    std::string findKind(const Setting& entry, Problems& problems) const;
    void inlineSqlFile(Setting& task, const Formats& formats, Problems& problems) const;

    const ProjectSettings& m_project;
    const Extensions& m_extensions;
    bool m_checksReferences;
    Setting m_schema;
    Setting m_taskSchema; ///< With a key for each kind that plugins add.
};

} // namespace penstock
