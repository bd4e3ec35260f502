#pragma once

#include "core/io/scratch_folder.h"
#include "plugins/connectors/warehouse/sources/cache/text_converter.h"

namespace penstock {

struct CachedText {
    Path folder; ///< Holds the parts.
    FileProfile profile;
    bool isFresh = false; ///< Whether this call converted it.
};

/// Converted text files, in a folder that processes share. An entry appears and goes in one rename, and never
/// changes. It goes only once its file has changed, or nobody has asked for it for a month; a reader that has
/// hard links to its parts does not notice.
class TextCache {
public:
    /// `settings` and `database` must outlive the cache.
    TextCache(Path folder, SourceFormat format, const SourceSettings& settings, DuckDatabase& database,
              std::stop_token stop);

    /// The file's entry, which is made if there is none. Making one also drops those that are of no more use.
    Result<CachedText> get(const SourceFile& file);

private:
    Result<void> prepareToConvert();
    Result<FileProfile> convert(const SourceFile& file, const Path& entry);
    void drop(const Path& entry) const;

    Path m_folder;
    SourceFormat m_format;
    const SourceSettings& m_settings;
    DuckDatabase& m_database;
    std::stop_token m_stop;
    std::unique_ptr<ScratchFolder> m_scratch;
    std::optional<TextConverter> m_converter;
};

} // namespace penstock
