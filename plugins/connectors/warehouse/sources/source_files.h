#pragma once

#include "plugins/connectors/warehouse/sources/source_settings.h"
#include "plugins/connectors/warehouse/tables/partitions.h"

namespace penstock {

struct SourceFile {
    Path path;            ///< Absolute.
    std::string name;     ///< For messages: its path from the project's folder.
    std::string identity; ///< Its `fileIdentity` when it was found.
    Partition partition;

    bool isGzip() const;
    /// In lower case, without the dot or a final `.gz`.
    std::string extension() const;
    /// Fails if the file is no longer the one that was found.
    Result<void> requireUnchanged() const;
};

/// The files that a glob(3) pattern matches, and those below the folders that it matches, in order of name.
/// At least one, and each once. A `**` between slashes stands for any number of folders.
Result<std::vector<SourceFile>> findSourceFiles(const std::string& pattern, const Path& projectFolder,
                                                const std::stop_token& stop);

/// The one format that the files' extensions stand for.
Result<SourceFormat> formatOf(std::span<const SourceFile> files);

/// The partition columns of `files`. The values of declared ones are checked, and respelled for a cast.
Result<std::vector<DuckColumn>> typePartitions(std::span<SourceFile> files, const SourceSettings& settings);

} // namespace penstock
