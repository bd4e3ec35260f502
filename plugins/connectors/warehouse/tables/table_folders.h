#pragma once

#include "core/io/scratch_folder.h"
#include "core/model/table_name.h"
#include "core/model/time.h"
#include "plugins/connectors/warehouse/tables/table_listing.h"

namespace penstock {

/// Tables kept as `ROOT/SCHEMA/TABLE/[name=value/]*.parquet`, shared by any number of processes. As in SQL,
/// names ignore case. Each name given to it has a schema.
///
/// Data files never change. A writer swaps a folder under the root's lock, and a reader links the files under
/// that lock, so it keeps one whole version for as long as it likes.
class TableFolders {
public:
    struct Pinned {
        LinkedFiles files; ///< Valid while this object lives.
        TableListing listing;
    };

    /// What a write replaces, and on what terms.
    struct Replacement {
        TableName table;
        Partition partition{}; ///< None for the whole table.
        std::vector<DuckColumn> partitionColumns{};
        std::optional<RunContext> run{}; ///< If given, what a later run wrote is not replaced.
        /// If given, what is replaced must still have this `TableListing::versionOf`.
        std::optional<std::string> fromVersion{};
        /// If given, a partition's new file, whose types must merge with those of the other partitions.
        std::optional<StoredFile> file{};
    };

    struct Change {
        TableFolders* folders;
        Replacement replacement;
        /// A scratch folder laid out like the table, whose files are on disk. An empty one removes the table.
        Path draft;
    };

    /// `database` must outlive it.
    TableFolders(Path root, DuckDatabase& database) : m_root(std::move(root)), m_database(database) {}

    Result<std::vector<TableName>> list() const;
    /// Nothing if there is no such table.
    Result<std::optional<Pinned>> pin(const TableName& table);
    /// What the table holds at this moment.
    Result<TableListing> listingOf(const TableName& table) const;
    /// The table's `TableListing::order` at this moment.
    Result<std::vector<std::string>> orderOf(const TableName& table) const;

    /// A path on the tables' disk that nothing uses yet. It is plain (see ScratchFolder), and is cleared with
    /// this object.
    Result<Path> newScratchPath();
    /// Fails as `replace` would at this moment.
    Result<void> checkReplace(const Replacement& replacement);
    /// Swaps the drafts in, in order, or none of them if the terms of any are not met. Each is for another
    /// table. Gives the new version of the last.
    static Result<std::string> replace(std::span<const Change> changes);
    /// Makes a change to `tableDraft`, a draft of the same table, instead of to the table.
    static Result<void> replaceInDraft(const Change& change, const Path& tableDraft);
    /// Removes the partitions whose first column holds an earlier date, each in one step.
    Result<void> dropPartitionsBefore(const TableName& table, Date date);

private:
    Result<Path> folderOf(const TableName& table) const;
    Result<void> checkTerms(const Replacement& replacement, const TableListing& listing);

    Path m_root;
    DuckDatabase& m_database;
    std::unique_ptr<ScratchFolder> m_scratch;
    int m_scratchPaths = 0;
};

} // namespace penstock
