#include "plugins/connectors/warehouse/tables/table_folders.h"

#include <algorithm>
#include <cstdio>
#include <fcntl.h>

namespace penstock {
namespace {

using Replacement = TableFolders::Replacement;

Result<std::vector<std::string>> subfolders(const Path& folder) {
    std::vector<std::string> names;
    for (const auto& entry : TRY(listFolder(folder))) {
        std::error_code ignored;
        if (std::string name = entry.path().filename();
            !name.starts_with('.') && entry.is_directory(ignored)) {
            names.push_back(std::move(name));
        }
    }
    return names;
}

Result<Path> childIgnoringCase(const Path& folder, const std::string& name) {
    for (const auto& existing : TRY(subfolders(folder))) {
        if (equalsIgnoringCase(existing, name)) {
            return folder / existing;
        }
    }
    return folder / name;
}

std::string describeLayout(std::span<const DuckColumn> columns) {
    std::vector<std::string> parts;
    for (const auto& [name, type] : columns) {
        parts.push_back(fmt::format("{} ({})", name, type));
    }
    return columns.empty() ? "has no partitions" : "is partitioned by " + join(parts, ", ");
}

Result<void> checkLayout(const Replacement& replacement, const TableListing& listing) {
    // The types of partitions that another program wrote are only a guess.
    const bool areTypesKnown =
        std::ranges::any_of(listing.leaves, [](const auto& leaf) { return leaf.note.has_value(); });
    const auto isSame = [&](const DuckColumn& a, const DuckColumn& b) {
        return equalsIgnoringCase(a.name, b.name) && (!areTypesKnown || a.type == b.type);
    };
    if (replacement.partition.empty() || listing.isBlank() ||
        std::ranges::equal(listing.partitionColumns, replacement.partitionColumns, isSame)) {
        return {};
    }
    return refuse("{0} {1}, and this write {2}; to start it afresh, run: penstock query 'DROP TABLE {0}'",
                  replacement.table.text(), describeLayout(listing.partitionColumns),
                  describeLayout(replacement.partitionColumns));
}

Result<void> checkTerms(const Replacement& replacement, const TableListing& listing) {
    const std::string name = replacement.table.text();
    if (replacement.fromVersion && *replacement.fromVersion != listing.version) {
        return fail("{} was changed by another process meanwhile, so this change was not saved; try again",
                    name);
    }
    TRY(checkLayout(replacement, listing));
    const auto* only = listing.find(replacement.partition);
    for (const auto& leaf : listing.leaves) {
        const bool isReplaced = replacement.partition.empty() || &leaf == only;
        if (isReplaced && replacement.run && leaf.note && leaf.note->run) {
            const std::string place =
                leaf.partition.empty() ? name : name + " " + partitionPath(leaf.partition).string();
            TRY(replacement.run->mayReplace(place, *leaf.note->run));
        }
    }
    return {};
}

// Makes the names in a tree of folders durable.
Result<void> syncFolders(const Path& folder) {
    for (const auto& name : TRY(subfolders(folder))) {
        TRY(syncFolders(folder / name));
    }
    return syncToDisk(folder);
}

Result<void> swapIn(const Path& draft, const Path& target) {
    const unsigned how = pathExists(target) ? RENAME_EXCHANGE : RENAME_NOREPLACE;
    if (::renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, target.c_str(), how) != 0) {
        return fileFailure("replace", target);
    }
    return syncToDisk(target.parent_path());
}

// A partition goes in at the first folder on its path that the table lacks, so that it appears in one step.
Result<void> swapInPartition(const Path& draft, const Path& table, const Partition& partition,
                             const TableListing& listing) {
    if (const auto* leaf = listing.find(partition)) {
        return swapIn(draft / partitionPath(partition), leaf->folder);
    }
    Path below;
    for (const Path& part : partitionPath(partition)) {
        below /= part;
        if (!pathExists(table / below)) {
            break;
        }
    }
    return swapIn(draft / below, table / below);
}

} // namespace

Result<std::vector<TableName>> TableFolders::list() const {
    std::vector<TableName> tables;
    for (const auto& folder : TRY(subfolders(m_root))) {
        for (auto& name : TRY(subfolders(m_root / folder))) {
            tables.push_back({folder, std::move(name)});
        }
    }
    return tables;
}

Result<std::optional<TableFolders::Pinned>> TableFolders::pin(const TableName& table) {
    if (!isFolder(TRY(folderOf(table)))) {
        return std::nullopt;
    }
    const Path links = TRY(newScratchPath());
    const FileLock lock = TRY(FileLock::acquire(m_root, FileLock::Mode::Shared));
    TableListing listing = TRY(TableListing::of(TRY(folderOf(table))));
    if (listing.files.empty()) {
        return std::nullopt;
    }
    std::string select =
        TRY(linkForScan({listing.files, listing.partitionColumns, listing.isUniform()}, links));
    return Pinned{std::move(select), std::move(listing)};
}

Result<Path> TableFolders::newScratchPath() {
    if (!m_scratch) {
        m_scratch = TRY(ScratchFolder::create(m_root / ".work"));
    }
    return m_scratch->plainPath() / std::to_string(++m_scratchPaths);
}

Result<void> TableFolders::checkReplace(const Replacement& replacement) const {
    if (!isFolder(m_root)) {
        return {};
    }
    const FileLock lock = TRY(FileLock::acquire(m_root, FileLock::Mode::Shared));
    return checkTerms(replacement, TRY(TableListing::of(TRY(folderOf(replacement.table)))));
}

Result<std::string> TableFolders::replace(const Replacement& replacement, const Path& draft) {
    TRY(createFolders(draft));
    TRY(syncFolders(draft));
    const FileLock lock = TRY(FileLock::acquire(m_root, FileLock::Mode::Exclusive));
    const Path folder = TRY(folderOf(replacement.table));
    const TableListing listing = TRY(TableListing::of(folder));
    TRY(checkTerms(replacement, listing));
    if (!isFolder(folder.parent_path())) {
        TRY(createFolders(folder.parent_path()));
        TRY(syncToDisk(m_root));
        TRY(syncToDisk(m_root.parent_path()));
    }
    if (replacement.partition.empty() || listing.isBlank()) {
        TRY(swapIn(draft, folder));
    } else {
        TRY(swapInPartition(draft, folder, replacement.partition, listing));
    }
    // Succeeds only for the empty folder that stands for no table.
    std::error_code notEmpty;
    std::filesystem::remove(folder, notEmpty);
    return TRY(TableListing::of(folder)).version;
}

Result<Path> TableFolders::folderOf(const TableName& table) const {
    return childIgnoringCase(TRY(childIgnoringCase(m_root, table.schema)), table.name);
}

} // namespace penstock
