#include "plugins/transfer/gate.h"

namespace penstock {

Result<void> requireApproved(std::span<const TableVersion> read, const TaskReport& upstream) {
    for (const TableVersion& version : read) {
        const auto checks = std::ranges::count_if(upstream.checked, [&](const TableVersion& approved) {
            return approved.connection == version.connection && approved.table == version.table;
        });
        const auto passes = std::ranges::count(upstream.checked, version);
        // A run that rewrites a table checks each version in turn, and only the last is published.
        const bool isOwnRewrite = passes > 0 && std::ranges::contains(upstream.written, version);
        if (passes != checks && !isOwnRewrite) {
            return fitForAlerts(refuse(
                "{} has changed since its check passed, so nothing was written; run the pipeline again to "
                "check the new version",
                version.table));
        }
    }
    return {};
}

} // namespace penstock
