#pragma once

#include "plugins/api/service.h"
#include "plugins/serving/cache_trust.h"

#include <condition_variable>
#include <thread>

namespace penstock {

/// What a keeper found at one look.
struct Standing {
    std::shared_ptr<RowTable> rows{}; ///< For reads. Null if the table has never been opened.
    std::shared_ptr<RowTable> cache{};
    std::optional<Error> storeError{};
    std::optional<Error> cacheError{};
    bool hasLostRows = false;
    /// For how many looks in a row the table's own cluster has not answered, and why not.
    int looksWithoutCluster = 0;
    std::optional<Error> clusterError{};
};

/// Keeps one table open, on a thread of its own: it looks at the store and the cache every second, and opens
/// them anew when they have failed or moved.
class Keeper {
public:
    /// Between two looks, unless it is nudged.
    static constexpr Duration interval = std::chrono::seconds(1);

    struct Order {
        std::shared_ptr<const ServiceSetup> setup;
        ServedTable table;
        /// Whether a table that was never marked is taken to be whole as it is.
        bool adopts = false;
        std::shared_ptr<CacheTrust> trust;
        std::function<void(Standing)> report; ///< After each look, on the keeper's thread.
    };

    explicit Keeper(Order order);

    /// Has it look again soon.
    void nudge();
    /// The table has rows, so it is worth a mark even if its order did not say so.
    void noteRows();

private:
    void run(const std::stop_token& stop);
    Result<std::shared_ptr<RowTable>> open(const ServedTable& table) const;
    Result<void> lookAtCache();
    Result<void> lookAtStore();
    Result<void> lookAtCopy(Deadline deadline);
    Result<void> lookAtMark();

    Order m_order;
    Standing m_standing;
    std::shared_ptr<RowTable> m_strict;  ///< It fails rather than miss a row, unless the table is marked.
    std::shared_ptr<RowTable> m_lenient; ///< For reads until it has been.
    bool m_wasMarked = false;
    bool m_hasTriedToMark = false;
    std::atomic<bool> m_hasRows = false;
    std::mutex m_mutex;
    std::condition_variable_any m_nudged;
    bool m_isNudged = false;
    std::jthread m_thread;
};

} // namespace penstock
