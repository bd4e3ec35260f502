#pragma once

#include "plugins/connectors/warehouse/tables/leaf_note.h"
#include "plugins/connectors/warehouse/tables/partitions.h"

namespace penstock {

/// What a table's folder holds at one moment.
struct TableListing {
    /// A folder of data files: the table's own, or a partition's.
    struct Leaf {
        Path folder;
        Partition partition;
        std::optional<LeafNote> note;
    };

    std::vector<PartitionFile> files;
    std::vector<Leaf> leaves;
    std::vector<DuckColumn> partitionColumns;
    std::string version; ///< Empty if there are no files, and so no table.

    /// A missing folder holds nothing.
    static Result<TableListing> of(const Path& folder);

    /// Whether every file is known to have the same columns.
    bool isUniform() const;
    /// Whether it is known to have no rows and no partitions, and so may take on any.
    bool isBlank() const;
    const Leaf* find(const Partition& partition) const;
};

} // namespace penstock
