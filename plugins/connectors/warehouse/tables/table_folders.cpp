#include "plugins/connectors/warehouse/tables/table_folders.h"

#include <algorithm>
#include <cstdio>
#include <fcntl.h>
#include <set>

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
    return fitForAlerts(
        refuse("{0} {1}, and this write {2}; to start it afresh, run: penstock query 'DROP TABLE {0}'",
               replacement.table.text(), describeLayout(listing.partitionColumns),
               describeLayout(replacement.partitionColumns)));
}

Result<void> checkRuns(const Replacement& replacement, const TableListing& listing) {
    const std::string name = replacement.table.text();
    const auto* only = listing.find(replacement.partition);
    for (const auto& leaf : listing.leaves) {
        const bool isReplaced = replacement.partition.empty() || &leaf == only;
        if (isReplaced && replacement.run && leaf.note && leaf.note->run) {
            const std::string place =
                leaf.partition.empty() ? name : name + " " + partitionPath(leaf.partition).string();
            TRY(replacement.run->mayReplace(place, *leaf.note->run));
        }
    }
    for (const LoadMark& append : listing.appends) {
        if (replacement.run && replacement.partition.empty()) {
            TRY(replacement.run->mayReplace(name, append.run));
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

Result<void> swapInChange(const TableFolders::Change& change, const Path& table,
                          const TableListing& listing) {
    const Partition& partition = change.replacement.partition;
    return partition.empty() || listing.isBlank() ? swapIn(change.draft, table)
                                                  : swapInPartition(change.draft, table, partition, listing);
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
    if (listing.leaves.empty()) {
        return std::nullopt;
    }
    const MergedFiles files =
        TRY(MergedFiles::of(listing.files(), {listing.partitionColumns, "rewrite or remove one of the files"},
                            links / "own", m_database));
    LinkedFiles linked = TRY(files.link(ParquetScan::Link::Hard, listing.order, links, m_database));
    return Pinned{std::move(linked), std::move(listing)};
}

Result<Path> TableFolders::newScratchPath() {
    if (!m_scratch) {
        m_scratch = TRY(ScratchFolder::create(m_root / ".work"));
    }
    return m_scratch->plainPath() / std::to_string(++m_scratchPaths);
}

Result<TableListing> TableFolders::listingOf(const TableName& table) const {
    if (!isFolder(m_root)) {
        return TableListing();
    }
    const FileLock lock = TRY(FileLock::acquire(m_root, FileLock::Mode::Shared));
    return TableListing::of(TRY(folderOf(table)));
}

Result<std::vector<std::string>> TableFolders::orderOf(const TableName& table) const {
    return TRY(listingOf(table)).order;
}

Result<void> TableFolders::checkReplace(const Replacement& replacement) {
    return checkTerms(replacement, TRY(listingOf(replacement.table)));
}

Result<void> TableFolders::checkTerms(const Replacement& replacement, const TableListing& listing) {
    const std::string name = replacement.table.text();
    TRY(checkLayout(replacement, listing));
    TRY(checkRuns(replacement, listing));
    if (replacement.fromVersion && *replacement.fromVersion != listing.versionOf(replacement.partition)) {
        return fail("{} was changed by another process meanwhile, so this change was not saved; try again",
                    name);
    }
    if (!replacement.file || replacement.partition.empty() || listing.isBlank()) {
        return {};
    }
    std::vector<StoredFile> files = listing.files(listing.find(replacement.partition));
    for (StoredFile& stored : files) {
        stored.file.name = partitionPath(stored.file.partition);
    }
    files.push_back(*replacement.file);
    const std::string advice = fmt::format(
        "cast it in the SQL or declare it in the source's `columns`, or change the table's type with: "
        "penstock query 'ALTER TABLE {} ALTER COLUMN … TYPE …'",
        name);
    TRY(MergedFiles::of(std::move(files), {listing.partitionColumns, advice}, TRY(newScratchPath()),
                        m_database)
            .within(name));
    return {};
}

Result<std::string> TableFolders::replace(std::span<const Change> changes) {
    // In order of path, so that no two writers wait for each other.
    std::set<Path> roots;
    for (const Change& change : changes) {
        TRY(createFolders(change.draft));
        TRY(syncFolders(change.draft));
        roots.insert(change.folders->m_root);
    }
    std::vector<FileLock> locks;
    for (const Path& root : roots) {
        locks.push_back(TRY(FileLock::acquire(root, FileLock::Mode::Exclusive)));
    }
    std::vector<TableListing> listings;
    for (const auto& [folders, replacement, draft] : changes) {
        listings.push_back(TRY(TableListing::of(TRY(folders->folderOf(replacement.table)))));
        TRY(folders->checkTerms(replacement, listings.back()));
    }
    Path folder;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const TableFolders& folders = *changes[i].folders;
        folder = TRY(folders.folderOf(changes[i].replacement.table));
        if (!isFolder(folder.parent_path())) {
            TRY(createFolders(folder.parent_path()));
            TRY(syncToDisk(folders.m_root));
            TRY(syncToDisk(folders.m_root.parent_path()));
        }
        TRY(swapInChange(changes[i], folder, listings[i]));
        // Succeeds only for the empty folder that stands for no table.
        std::error_code notEmpty;
        std::filesystem::remove(folder, notEmpty);
    }
    return changes.empty() ? "" : TRY(TableListing::of(folder)).version;
}

Result<void> TableFolders::replaceInDraft(const Change& change, const Path& tableDraft) {
    const TableListing listing = TRY(TableListing::of(tableDraft));
    TRY(change.folders->checkTerms(change.replacement, listing));
    return swapInChange(change, tableDraft, listing);
}

Result<void> TableFolders::dropPartitionsBefore(const TableName& table, Date date) {
    const Path folder = TRY(folderOf(table));
    for (const std::string& name : TRY(subfolders(folder))) {
        const Partition partition = partitionOf(name);
        if (partition.empty() || parseDate(partition.front().value.value_or("")).value_or(date) >= date) {
            continue;
        }
        const Path bin = TRY(newScratchPath());
        const FileLock lock = TRY(FileLock::acquire(m_root, FileLock::Mode::Exclusive));
        TRY(swapIn(folder / name, bin));
    }
    return {};
}

Result<Path> TableFolders::folderOf(const TableName& table) const {
    return childIgnoringCase(TRY(childIgnoringCase(m_root, table.schema)), table.name);
}

} // namespace penstock
