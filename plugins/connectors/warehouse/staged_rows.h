#pragma once

#include "plugins/connectors/warehouse/table_edits.h"

namespace penstock {

/// What `write` would replace. Fails as its commit would at this moment.
Result<TableFolders::Replacement> planReplacement(const TableWrite& write, Catalog& catalog,
                                                  DuckDatabase& database);

/// Writes the rows of `select`, whose tables are attached, to a draft. If they have a column named like a
/// partition column, it must hold that partition's value in every row. `edits`, which may be null, are
/// saved by the commit. If the session has read the table, the commit fails once what it replaces has
/// changed.
Result<std::unique_ptr<StagedTable>>
stageRows(const std::string& select, TableFolders::Replacement replacement, std::unique_ptr<TableEdits> edits,
          const std::string& connection, Catalog& catalog, DuckDatabase& database);

} // namespace penstock
