#pragma once

#include "core/project/pipeline.h"
#include "core/project/reading/formats.h"
#include "core/project/reading/inputs.h"
#include "core/project/reading/problems.h"

namespace penstock {

/// Turns pipeline files into pipelines. `extensions` must outlive it.
class PipelineReader {
public:
    /// What reading a file adds to, whether or not it is sound.
    struct Findings {
        Problems& problems;
        Inputs& inputs; ///< The other files that it names.
        std::set<Secret>& secrets;
    };

    PipelineReader(std::shared_ptr<const ProjectSettings> project, const Extensions& extensions,
                   bool checksReferences);

    /// Reports every mistake in the file. Gives no pipelines if there are any.
    std::vector<PipelinePtr> read(const std::string& name, Setting contents, const Findings& findings) const;

private:
    void checkTask(Setting& entry, const Formats& formats, const Findings& findings) const;
    std::string checkKind(const Setting& entry, Problems& problems) const;
    void inlineSqlFile(Setting& task, const Formats& formats, const Findings& findings) const;
    void inlineCalendar(Setting& contents, const Formats& formats, const Findings& findings) const;

    std::shared_ptr<const ProjectSettings> m_project;
    const Extensions& m_extensions;
    bool m_checksReferences;
    Setting m_schema;
    Setting m_taskSchema; ///< With a key for each kind that plugins add.
};

} // namespace penstock
