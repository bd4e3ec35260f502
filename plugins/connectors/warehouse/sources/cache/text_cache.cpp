#include "plugins/connectors/warehouse/sources/cache/text_cache.h"

#include "core/io/fingerprint.h"
#include "core/model/text.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>

namespace penstock {
namespace {

namespace fs = std::filesystem;

// Raise it with any change to how text is read, profiled or stored.
constexpr int cacheFormat = 3;
constexpr auto longestUnused = std::chrono::days(30);
// One thread reads at a time, and keeps about this many busy.
constexpr std::int64_t mostThreads = 8;

// The file's identity, a line break, and its path.
constexpr const char* originName = "origin";
constexpr const char* profileName = "profile.json";

// Entries are not flushed to disk, so a power cut can leave one with files that are empty or short.
std::optional<FileProfile> readEntry(const Path& entry) {
    ::utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);
    const auto text = readFile(entry / profileName);
    auto profile = text ? FileProfile::fromText(*text) : Failure(text.error());
    for (std::size_t i = 0; profile && i < profile->parts.size(); ++i) {
        std::error_code ignored;
        if (fs::file_size(entry / partName(i), ignored) != profile->parts[i].bytes) {
            return std::nullopt;
        }
    }
    return profile ? std::optional(std::move(*profile)) : std::nullopt;
}

bool isOfUse(const Path& entry) {
    std::error_code error;
    const auto lastUsed = fs::last_write_time(entry, error);
    const auto origin = readFile(entry / originName);
    if (error || !origin || fs::file_time_type::clock::now() - lastUsed > longestUnused) {
        return false;
    }
    const auto end = origin->find('\n');
    const auto identity = fileIdentity(origin->substr(end + 1));
    return identity && *identity == origin->substr(0, end);
}

} // namespace

TextCache::TextCache(Path folder, SourceFormat format, const SourceSettings& settings, DuckDatabase& database,
                     std::stop_token stop)
    : m_folder(std::move(folder)),
      m_format(format),
      m_settings(settings),
      m_database(database),
      m_stop(std::move(stop)) {}

Result<CachedText> TextCache::get(const SourceFile& file) {
    const std::string key =
        fingerprint(fmt::format("{}\n{}\n{}\n{}\n{}", cacheFormat, m_settings.fingerprint, file.identity,
                                partitionPath(file.partition).native(), file.path.native()));
    const Path entry = m_folder / "entries" / key;
    if (auto profile = readEntry(entry)) {
        return CachedText{entry, std::move(*profile)};
    }
    TRY(prepareToConvert());
    // Tasks that start together wait for one conversion. Keys share 256 locks, so none need be removed.
    const FileLock lock = TRY(FileLock::acquire(m_folder / "locks" / key.substr(0, 2), m_stop));
    if (auto profile = readEntry(entry)) {
        return CachedText{entry, std::move(*profile)};
    }
    drop(entry);
    FileProfile converted = TRY(convert(file, entry));
    return CachedText{entry, std::move(converted), true};
}

Result<void> TextCache::prepareToConvert() {
    if (m_converter) {
        return {};
    }
    TRY(createPrivateFolder(m_folder));
    TRY(createFolders(m_folder / "entries"));
    TRY(createFolders(m_folder / "locks"));
    m_scratch = TRY(ScratchFolder::create(m_folder / "drafts"));
    for (const auto& entry : TRY(listFolder(m_folder / "entries"))) {
        // One that is gone already may be back, made anew, by the time it would be dropped.
        if (!isOfUse(entry.path()) && pathExists(entry.path())) {
            drop(entry.path());
        }
    }
    const auto setting = TRY(m_database.readAll("SELECT current_setting('threads')"));
    const std::int64_t threads = parseNumber(setting.front().front().value_or("")).value_or(1);
    m_converter.emplace(m_format, m_settings, m_scratch->plainPath(),
                        std::clamp<std::int64_t>(threads, 1, mostThreads), m_stop);
    return {};
}

Result<FileProfile> TextCache::convert(const SourceFile& file, const Path& entry) {
    const Path draft = m_scratch->plainPath() / uniqueName();
    TRY(createFolders(draft));
    auto converted = m_converter->convert(file, draft);
    // First, since a file that is still being written also looks broken.
    TRY(file.requireUnchanged());
    FileProfile profile = TRY(std::move(converted));
    TRY(writeFile(draft / originName, file.identity + '\n' + file.path.native()));
    TRY(writeFile(draft / profileName, profile.toText()));
    if (::rename(draft.c_str(), entry.c_str()) != 0) {
        return fileFailure("write", entry);
    }
    return profile;
}

void TextCache::drop(const Path& entry) const {
    const Path doomed = m_scratch->path() / uniqueName();
    if (::rename(entry.c_str(), doomed.c_str()) == 0) {
        discard(doomed);
    }
}

} // namespace penstock
