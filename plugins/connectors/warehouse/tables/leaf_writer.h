#pragma once

#include "plugins/connectors/warehouse/tables/leaf_note.h"
#include "plugins/connectors/warehouse/tables/merged_files.h"

namespace penstock {

/// The rows for one table or partition.
struct LeafRows {
    std::string from;                ///< What follows FROM, with any WHERE.
    std::vector<DuckColumn> columns; ///< Those of `from`. Partition columns among them are not stored.
    Partition partition;
    LeafNote note; ///< Its run, partition columns and order. The rest is filled in.
};

struct WrittenLeaf {
    StoredFile stored;
    std::int64_t rowCount;
};

/// Writes the rows and their note, durably, at the partition's place in a table's draft folder.
Result<WrittenLeaf> writeLeaf(DuckDatabase& database, LeafRows rows, const Path& draft);

} // namespace penstock
