#include "plugins/transfer/stale_keys.h"

namespace penstock {

Result<std::vector<std::string>> findStaleKeys(const Load& load, const KeySurvey& source,
                                               const Limit& maxDelete) {
    const RunContext& run = load.host.run();
    if (source.rowCount == 0 && !run.allows(Guard::Empty)) {
        return fitForAlerts(
            refuse("{} is empty, and a sync would delete every row of {}; nothing was written. --allow "
                   "empty does it anyway",
                   load.sourceName, load.target.name));
    }

    const auto ask = [&](std::string cursor) {
        Pending<RowTable::KeyPage> page;
        load.store.listKeys(std::move(cursor), deadlineIn(storeTimeout), page.done());
        return page;
    };
    std::vector<std::string> stale;
    std::int64_t kept = 0;
    for (std::optional pending = ask({}); pending;) {
        TRY(load.checkNotCancelled());
        RowTable::KeyPage page = TRY(pending->wait());
        // The store finds the next page while this one is looked up.
        pending = page.next ? std::optional(ask(std::move(*page.next))) : std::nullopt;
        for (std::string& key : page.keys) {
            if (source.keys.contains(KeyHash::of(key))) {
                ++kept;
            } else {
                stale.push_back(std::move(key));
            }
        }
    }
    std::ranges::sort(stale);
    stale.erase(std::ranges::unique(stale).begin(), stale.end());

    const std::int64_t deletes = std::ssize(stale);
    if (source.rowCount > 0 && maxDelete.isExceededBy(deletes, kept + deletes) &&
        !run.allows(Guard::Deletes)) {
        return fitForAlerts(refuse(
            "a sync from {} would delete {} of the {} of {} ({}), above the max_delete of {}; nothing was "
            "written. --allow deletes does it anyway",
            load.sourceName, grouped(deletes), counted(kept + deletes, "row"), load.target.name,
            formatShare(deletes, kept + deletes), maxDelete.text()));
    }
    return stale;
}

} // namespace penstock
