#pragma once

#include "core/io/scratch_folder.h"
#include "core/model/table_name.h"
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
        std::string select; ///< Valid while this object lives.
        TableListing listing;
    };

    /// What a write replaces, and on what terms.
    struct Replacement {
        TableName table;
        Partition partition{}; ///< None for the whole table.
        std::vector<DuckColumn> partitionColumns{};
        std::optional<RunContext> run{};          ///< If given, what a later run wrote is not replaced.
        std::optional<std::string> fromVersion{}; ///< If given, the table must still be at this version.
    };

    explicit TableFolders(Path root) : m_root(std::move(root)) {}

    Result<std::vector<TableName>> list() const;
    /// Nothing if there is no such table.
    Result<std::optional<Pinned>> pin(const TableName& table);

    /// A path on the tables' disk that nothing uses yet. It is plain (see ScratchFolder), and is cleared with
    /// this object.
    Result<Path> newScratchPath();
    /// Fails as `replace` would at this moment.
    Result<void> checkReplace(const Replacement& replacement) const;
    /// Swaps in `draft`, a scratch folder laid out like the table, and gives the table's new version. The
    /// files in it must be on disk already. An empty draft removes the table.
    Result<std::string> replace(const Replacement& replacement, const Path& draft);

private:
    Result<Path> folderOf(const TableName& table) const;

    Path m_root;
    std::unique_ptr<ScratchFolder> m_scratch;
    int m_scratchPaths = 0;
};

} // namespace penstock
