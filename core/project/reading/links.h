#pragma once

#include "core/project/pipeline.h"
#include "core/project/reading/problems.h"

namespace penstock {

struct LinkedFile {
    std::string name;
    std::string path;
    std::span<const PipelinePtr> pipelines; ///< None if the file has mistakes, and so might define any.
    std::vector<Problem>& problems;
};

/// Whether a file of this name could hold the pipeline, as itself or as an instance.
bool mayDefine(std::string_view fileName, std::string_view pipeline);

/// Reports the mistakes that only show between files: two pipelines of one name, a wait for what does not
/// exist, and waits that form a cycle.
void checkLinks(std::span<const LinkedFile> files);

} // namespace penstock
