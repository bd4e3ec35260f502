#pragma once

#include "core/io/file.h"
#include "core/model/alert.h"

namespace penstock {

/// What one look by a probe found.
struct Findings {
    std::string problem{}; ///< Empty if all is well. Its first line is the summary.
    Figures figures{};
    std::string memory{}; ///< For its next look.

    std::string toText() const;
    static Result<Findings> fromText(std::string_view text);
};

/// Of the file system that holds `path`. `minFree` is a size or a share.
Result<Findings> lookAtDisk(const Path& path, const std::string& minFree);

/// The `name=number` lines of a command's output.
Figures figuresIn(std::string_view output);

} // namespace penstock
