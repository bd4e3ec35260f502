#pragma once

#include "plugins/connectors/warehouse/sources/cache/file_profile.h"
#include "plugins/connectors/warehouse/sources/cache/part_writer.h"
#include "plugins/connectors/warehouse/sources/source_files.h"

namespace penstock {

/// Reads text files whole, checks their declared columns, profiles the others, and writes their text as
/// Parquet. Memory grows with the threads, and not with the file.
class TextConverter {
public:
    /// `settings` must outlive the converter. `scratchFolder` must too, and have a plain path. It takes its
    /// number of threads from `database`.
    static Result<TextConverter> open(SourceFormat format, const SourceSettings& settings, Path scratchFolder,
                                      DuckDatabase& database, std::stop_token stop);

    /// Writes the parts into `folder`, which must have a plain path. Of several mistakes, the same one is
    /// reported every time.
    Result<FileProfile> convert(const SourceFile& file, const Path& folder);

private:
    struct Job;

    TextConverter(SourceFormat format, const SourceSettings& settings, Path scratchFolder,
                  std::size_t threads, std::stop_token stop);

    /// Reads and writes blocks until none is left. Each worker starts the next once it sees work for it.
    void work(Job& job, std::size_t worker);
    Result<FileProfile> store(const Job& job, const TextBlock& block, std::size_t index, std::size_t worker);

    SourceFormat m_format;
    const SourceSettings& m_settings;
    Path m_scratchFolder;
    std::stop_token m_stop;
    std::vector<std::unique_ptr<PartWriter>> m_writers; ///< One for each worker, opened on first use.
};

} // namespace penstock
