#include "plugins/connectors/warehouse/sources/remote/remote_files.h"

#include "core/io/path_pattern.h"
#include "plugins/api/file_store.h"

#include <ranges>

namespace penstock {
namespace {

class RemoteFinder {
public:
    RemoteFinder(const FileUrl& pattern, FileStore& store) : m_pattern(pattern), m_store(store) {
        for (const std::string_view part : split(pattern.path, '/')) {
            if (hasWildcard(part)) {
                break;
            }
            m_plainParts += part.empty() ? 0 : 1;
        }
    }

    Result<std::vector<SourceFile>> find() {
        for (const RemoteFile& match :
             TRY(matchFiles(m_store, m_pattern.path, std::bind_front(&RemoteFinder::keepData, this)))) {
            TRY(add(match));
        }
        return m_files | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
    }

private:
    Result<void> keepData(const std::string& folder, std::string_view part,
                          std::vector<RemoteFile>& entries) const {
        if (std::ranges::any_of(entries, [](const RemoteFile& entry) {
                return std::ranges::contains(tableLogNames, entry.name());
            })) {
            return hasTableLog(nameOf(folder));
        }
        std::erase_if(entries, [&](const RemoteFile& entry) {
            return isHiddenName(entry.name()) && !isHiddenName(part);
        });
        return {};
    }

    Result<void> add(const RemoteFile& found) {
        if (found.isFolder) {
            auto entries = TRY(m_store.list(found.path));
            TRY(keepData(found.path, "*", entries));
            for (const RemoteFile& entry : entries) {
                TRY(add(entry));
            }
            return {};
        }
        const Path path = found.path;
        Path folders;
        for (const Path& part : path.parent_path().relative_path() | std::views::drop(m_plainParts)) {
            folders /= part;
        }
        m_files[path] = {.path = path,
                         .name = nameOf(found.path),
                         .identity = found.identity,
                         .partition = partitionOf(folders),
                         .size = found.size,
                         .written = std::chrono::file_clock::from_sys(found.written),
                         .store = &m_store};
        return {};
    }

    std::string nameOf(const std::string& path) const { return printable(m_pattern.root() + path); }

    const FileUrl& m_pattern;
    FileStore& m_store;
    std::size_t m_plainParts = 0; ///< The folders that the pattern spells out are no partitions.
    std::map<Path, SourceFile> m_files;
};

} // namespace

Result<std::vector<SourceFile>> findRemoteFiles(const FileUrl& pattern, FileStore& store) {
    const std::string text = pattern.root() + pattern.path;
    TRY(checkPattern(text));
    return finishedFiles(TRY(RemoteFinder(pattern, store).find()), text);
}

} // namespace penstock
