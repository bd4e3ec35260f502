#pragma once

#include "plugins/connectors/warehouse/tables/append_marks.h"
#include "plugins/connectors/warehouse/tables/leaf_note.h"
#include "plugins/connectors/warehouse/tables/merged_files.h"

namespace penstock {

/// What a table's folder holds at one moment.
struct TableListing {
    /// A folder of data files: the table's own, or a partition's.
    struct Leaf {
        Path folder;
        Partition partition;
        std::optional<LeafNote> note;
        std::vector<PartitionFile> files;
        std::string version;

        /// Whether the note tells of just the files that are there.
        bool isDescribed() const;
    };

    std::vector<Leaf> leaves;
    std::vector<DuckColumn> partitionColumns;
    std::vector<std::string> order; ///< See LeafNote.
    std::string version;            ///< Empty if there are no files, and so no table.
    std::vector<LoadMark> appends;

    /// A missing folder holds nothing.
    static Result<TableListing> of(const Path& folder);

    /// The files, with their columns where a note tells them.
    std::vector<StoredFile> files(const Leaf* omitted = nullptr) const;
    /// Changes whenever this partition's files do. No partition stands for the whole table.
    std::string versionOf(const Partition& partition) const;
    /// The partition columns, or those that it had before its last row was deleted.
    const std::vector<DuckColumn>& layout() const;
    /// Whether it is known to have no rows and no partitions, and so may take on any.
    bool isBlank() const;
    const Leaf* find(const Partition& partition) const;
};

} // namespace penstock
