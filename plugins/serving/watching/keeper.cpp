#include "plugins/serving/watching/keeper.h"

#include "core/io/sleep.h"
#include "plugins/api/cache_generation.h"
#include "plugins/api/row_calls.h"
#include "plugins/api/table_marks.h"
#include "plugins/serving/threads.h"

namespace penstock {

using namespace std::chrono_literals;

namespace {

std::optional<Error> errorIn(const Result<void>& result) {
    return result ? std::nullopt : std::optional(result.error());
}

} // namespace

Keeper::Keeper(Order order) : m_order(std::move(order)), m_thread(std::bind_front(&Keeper::run, this)) {}

void Keeper::nudge() {
    const std::scoped_lock lock(m_mutex);
    m_isNudged = true;
    m_nudged.notify_one();
}

void Keeper::noteRows() {
    if (!m_hasRows && !m_hasRows.exchange(true)) {
        nudge();
    }
}

void Keeper::run(const std::stop_token& stop) {
    constexpr Duration shortestInterval = 100ms;
    while (!stop.stop_requested()) {
        m_standing.cacheError = m_order.table.cache ? errorIn(lookAtCache()) : std::nullopt;
        if (m_standing.cacheError) {
            m_order.trust->noteFailure();
        }
        m_standing.storeError = errorIn(lookAtStore());
        if (m_standing.storeError) {
            m_strict = m_lenient = nullptr;
        }
        m_order.report(m_standing);
        sleepFor(shortestInterval, stop);
        std::unique_lock lock(m_mutex);
        m_nudged.wait_for(lock, stop, interval - shortestInterval,
                          [&] { return std::exchange(m_isNudged, false); });
    }
}

Result<std::shared_ptr<RowTable>> Keeper::open(const ServedTable& table) const {
    const auto connection = TRY(m_order.setup->connect(table.store));
    return sharedWithoutWaiting(TRY(connection->rowStore()->openForServing(table)));
}

Result<void> Keeper::lookAtCache() {
    if (!m_standing.cache || m_standing.cacheError) {
        m_standing.cache = TRY(open(cacheTableOf(m_order.table)));
    }
    const bool hasGeneration =
        TRY(resultOf<RowTable::Presence>([&](const auto& done) {
            m_standing.cache->renew({std::string(generationKey)}, deadlineIn(cacheTimeout), done);
        })).front();
    const auto doubts = m_order.trust->noteAnswer();
    if (!hasGeneration || !m_order.trust->holds()) {
        TRY(startGeneration(*m_standing.cache, deadlineIn(cacheTimeout)));
        m_order.trust->settle(doubts);
    }
    return {};
}

Result<void> Keeper::lookAtStore() {
    ServedTable table = m_order.table;
    const auto deadline = [&] { return deadlineIn(std::max<Duration>(table.timeout, 2s)); };
    // Whoever was the master when it was opened goes on answering after a failover, with rows that grow old.
    const auto fault = m_strict && m_strict->traits().failsOver ? errorIn(awaitBarrier(*m_strict, deadline()))
                                                                : std::nullopt;
    // A cluster is named instead, and its table itself knows where else to read.
    m_standing.clusterError = table.cluster.empty() ? std::nullopt : fault;
    m_standing.looksWithoutCluster = m_standing.clusterError ? m_standing.looksWithoutCluster + 1 : 0;
    if (!m_strict || (fault && table.cluster.empty())) {
        m_lenient = nullptr;
        m_strict = TRY(open(table));
    }
    if (!table.needsMark || !m_strict->traits().needsMark) {
        m_standing.rows = m_strict;
        TRY(table.cluster.empty() ? Result<void>() : lookAtCopy(deadline()));
        if (!m_standing.hasLostRows) {
            TRY(getRows(*m_strict, {"0"}, deadline()));
        }
        return {};
    }
    auto looked = lookAtMark();
    if (!m_wasMarked && !m_lenient) {
        table.needsMark = false;
        m_lenient = TRY(open(table));
    }
    m_standing.rows = m_wasMarked ? m_strict : m_lenient;
    return looked;
}

Result<void> Keeper::lookAtCopy(Deadline deadline) {
    const auto audit = getRows(*m_strict, {}, deadline);
    if (!audit && audit.error().kind != Error::Kind::NotFound) {
        return Failure(audit.error());
    }
    m_standing.hasLostRows = !audit;
    return {};
}

Result<void> Keeper::lookAtMark() {
    const ServedTable& table = m_order.table;
    const Path stateFolder = m_order.setup->stateFolder();
    const Deadline deadline = deadlineIn(std::max<Duration>(table.timeout, 2s));
    m_wasMarked = m_wasMarked || hasMarkReceipt(stateFolder, table);
    const auto audit = getRows(*m_strict, {}, deadline);
    if (!audit && audit.error().kind != Error::Kind::NotFound) {
        return Failure(audit.error());
    }
    m_standing.hasLostRows = !audit && m_wasMarked;
    // A login that may only read, or a folder that cannot be written, must not keep the table from being
    // served.
    if (audit && !std::exchange(m_wasMarked, true)) {
        std::ignore = keepMarkReceipt(stateFolder, table);
    } else if (!m_wasMarked && (m_order.adopts || m_hasRows) && !std::exchange(m_hasTriedToMark, true)) {
        m_wasMarked = markWhole(*m_strict, stateFolder, table, deadline).has_value();
    }
    return {};
}

} // namespace penstock
