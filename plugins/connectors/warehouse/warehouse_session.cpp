#include "plugins/connectors/warehouse/warehouse_session.h"

namespace penstock {

Result<std::unique_ptr<WarehouseSession>> WarehouseSession::open(const ConnectionContext& context) {
    TRY(createPrivateFolder(context.stateFolder));
    auto scratch = TRY(ScratchFolder::create(context.stateFolder / "scratch"));
    auto database = TRY(DuckDatabase::open({.spillFolder = scratch->plainPath() / "spill",
                                            .zone = context.zone,
                                            .memoryMiB = context.settings["memory_mib"].integer(),
                                            .threads = context.settings["threads"].integer(),
                                            .stop = context.stop}));
    return std::make_unique<WarehouseSession>(context, std::move(scratch), std::move(database));
}

} // namespace penstock
