#pragma once

#include "plugins/connectors/warehouse/tables/table_listing.h"

namespace penstock {

/// A table of the database, as a script left it.
struct EditedTable {
    std::string name;           ///< As SQL.
    const TableListing& before; ///< What it was loaded from, which gives its partitioning and run stamps.
    bool hasOnlyGrown = false;  ///< No row that it was loaded with has changed or gone.
};

/// Writes the table into `draft`, laid out as it will be in the warehouse.
Result<void> writeDraft(const EditedTable& table, const Path& draft, DuckDatabase& database);

} // namespace penstock
