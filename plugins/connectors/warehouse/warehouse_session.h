#pragma once

#include "plugins/connectors/warehouse/catalog.h"

namespace penstock {

/// One DuckDB database, which sees the project's tables and sources.
struct WarehouseSession {
    static Result<std::unique_ptr<WarehouseSession>> open(const ConnectionContext& context);

    ConnectionContext context;
    std::unique_ptr<ScratchFolder> scratch;
    std::unique_ptr<DuckDatabase> database;
    Catalog catalog{context, *database, *scratch};
};

} // namespace penstock
