#include "plugins/connectors/warehouse/sources/source_files.h"

#include "core/io/fingerprint.h"
#include "core/io/path_pattern.h"
#include "core/model/log.h"
#include "core/model/text.h"
#include "plugins/api/file_store.h"
#include "plugins/connectors/warehouse/sources/values/type_inference.h"

#include <algorithm>
#include <set>

namespace penstock {
namespace {

namespace fs = std::filesystem;

Result<void> requireNoTableLog(const Path& folder, std::string_view name) {
    if (std::ranges::any_of(tableLogNames, [&](std::string_view log) { return pathExists(folder / log); })) {
        return hasTableLog(name);
    }
    return {};
}

class FileFinder {
public:
    FileFinder(const Path& projectFolder, const std::stop_token& stop)
        : m_prefix((projectFolder / "").native()), m_stop(stop) {}

    /// `folders` are those above `path` that count as partitions, and `own` is its name if that counts too.
    Result<void> add(const Path& path, const Path& folders, const Path& own) {
        if (m_stop.stop_requested()) {
            return fail(Error::Kind::Cancelled, "cancelled");
        }
        std::error_code error;
        const fs::file_status status = fs::status(path, error);
        if (error) {
            return fileFailure("read", nameOf(path), error.value());
        }
        if (fs::is_directory(status)) {
            return addFolder(path, folders / own);
        }
        if (!fs::is_regular_file(status)) {
            return fail("{} is neither a file nor a folder", nameOf(path));
        }
        // `**` can match both a folder and what is in it.
        if (m_seen.insert(path).second) {
            // The identity comes first, so that a later write cannot be missed by both it and the time.
            std::string identity = TRY(fileIdentity(path));
            m_files.push_back({path, nameOf(path), std::move(identity), partitionOf(folders),
                               fs::file_size(path), fs::last_write_time(path)});
        }
        return {};
    }

    std::vector<SourceFile> takeFiles() { return std::move(m_files); }

private:
    Result<void> addFolder(const Path& folder, const Path& folders) {
        std::error_code error;
        const Path real = fs::canonical(folder, error);
        if (std::ranges::contains(m_openFolders, real)) {
            return linkLoop(nameOf(folder));
        }
        TRY(requireNoTableLog(folder, nameOf(folder)));
        m_openFolders.push_back(real);
        for (const auto& entry : TRY(listFolder(folder))) {
            const Path name = entry.path().filename();
            if (!isHiddenName(name)) {
                TRY(add(entry.path(), folders, name));
            }
        }
        m_openFolders.pop_back();
        return {};
    }

    std::string nameOf(const Path& path) const {
        const std::string_view name = path.native();
        return printable(name.substr(name.starts_with(m_prefix) ? m_prefix.size() : 0));
    }

    std::string m_prefix;
    const std::stop_token& m_stop;
    std::vector<Path> m_openFolders;
    std::set<Path> m_seen;
    std::vector<SourceFile> m_files;
};

// Hadoop, Flume, WinSCP, browsers and others write under these endings, and rename the file once it is whole.
bool isUnfinished(const SourceFile& file, std::string_view pattern) {
    constexpr std::array endings{"._COPYING_", ".crdownload", ".filepart", ".part", ".partial", ".tmp"};
    const std::string ending = file.path.extension();
    const bool isPassedOver = std::ranges::contains(endings, ending) && !pattern.ends_with(ending);
    if (isPassedOver) {
        log::warning("{} is passed over, since its name says that it is still being written", file.name);
    }
    return isPassedOver;
}

Result<void> respellPartition(std::span<SourceFile> files, std::size_t index, DeclaredValue declared) {
    ColumnProfile column{.name = files.front().partition[index].column};
    for (const SourceFile& file : files) {
        if (const auto& value = file.partition[index].value) {
            const auto shape = declared.fit(*value);
            if (!shape) {
                return fail("{}: column {}: {}", file.name, excerpt(column.name), declared.misfit(*value));
            }
            column.add(*shape, *value, 0);
            column.placeSamplesIn(file.name);
        }
    }
    declared.notation.dates = TRY(dateOrderOf(column, declared.notation.dates));
    for (SourceFile& file : files) {
        if (auto& value = file.partition[index].value) {
            value = declared.plainText(*value);
        }
    }
    return {};
}

} // namespace

Codec SourceFile::codec() const {
    using enum Codec;
    static const std::map<std::string, Codec> byExtension{
        {".gz", Gzip},       {".deflate", Deflate}, {".bz2", Bzip2}, {".zst", Zstd},
        {".snappy", Snappy}, {".lz4", Lz4},         {".lzo", Lzo},   {".lzo_deflate", Lzo}};
    const auto found = byExtension.find(toLower(path.extension().native()));
    return found != byExtension.end() ? found->second : None;
}

std::string SourceFile::extension() const {
    const std::string dotted = (codec() != Codec::None ? path.stem() : path).extension();
    return toLower(dotted.empty() ? dotted : dotted.substr(1));
}

PartitionFile SourceFile::storedIn(Path parquet) const {
    PartitionFile stored{std::move(parquet), partition, name};
    stored.partition.push_back({fileNumberName, std::to_string(number)});
    return stored;
}

Result<void> SourceFile::requireUnchanged() const {
    return store != nullptr || fileIdentity(path) == identity ? Result<void>() : changed();
}

Failure SourceFile::changed() const {
    return fitForAlerts(fail("{} changed while it was being read", name));
}

Result<std::vector<SourceFile>> findSourceFiles(const std::string& pattern, const Path& projectFolder,
                                                const std::stop_token& stop) {
    std::error_code ignored;
    const Path root = fs::absolute(projectFolder, ignored);
    const std::vector<Path> wanted = patternParts(root, pattern);
    const auto isWild = [](const Path& part) { return hasWildcard(part.native()); };
    const std::size_t firstWild = std::ranges::find_if(wanted, isWild) - wanted.begin();

    TRY(checkPattern(pattern));
    const auto matches =
        TRY(expandPattern(wanted, pattern, {isHiddenName, [](const Path& folder) {
                                                return requireNoTableLog(folder, printable(folder.native()));
                                            }}));
    FileFinder finder(root, stop);
    for (const std::vector<Path>& parts : matches) {
        const Path matched = joinedParts(std::span(parts).subspan(std::min(firstWild, parts.size())));
        if (!pattern.ends_with('/') || isFolder(joinedParts(parts))) {
            TRY(finder.add(joinedParts(parts), matched.parent_path(), matched.filename()));
        }
    }
    return finishedFiles(finder.takeFiles(), pattern);
}

Failure hasTableLog(std::string_view folder) {
    return fail("{} is a Delta Lake or Hudi table, whose files also hold deleted rows; export it first",
                folder);
}

Result<std::vector<SourceFile>> finishedFiles(std::vector<SourceFile> files, const std::string& pattern) {
    std::erase_if(files, [&](const SourceFile& file) { return isUnfinished(file, pattern); });
    if (files.empty()) {
        return fitForAlerts(fail("no file matches {}", printable(pattern)));
    }
    return files;
}

Result<std::vector<DuckColumn>> typePartitions(std::span<SourceFile> files, const SourceSettings& settings) {
    std::vector<PartitionFile> named;
    for (const SourceFile& file : files) {
        named.push_back({file.path, file.partition, file.name});
    }
    std::vector<DuckColumn> columns = TRY(partitionColumnsOf(named));
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (settings.declaredNested(columns[i].name) != nullptr) {
            return fitForAlerts(
                invalid("column {} comes from the names of folders, and so cannot be nested or binary",
                        excerpt(columns[i].name)));
        }
        if (const auto declared = settings.declared(columns[i].name)) {
            TRY(respellPartition(files, i, *declared));
            columns[i].type = declared->type.name();
        }
    }
    return columns;
}

} // namespace penstock
