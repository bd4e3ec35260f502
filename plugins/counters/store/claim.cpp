#include "plugins/counters/store/claim.h"

#include "core/io/sleep.h"
#include "core/model/log.h"
#include "core/model/text.h"

#include <ranges>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

constexpr int witnessCount = 64;

Failure fencedOff(const Checkpoint& held, std::string_view how) {
    return fitForAlerts(
        refuse("another process, at {}, {} the tailer {}; a host with logs of its own needs a name "
               "of its own, given with --tailer",
               held.seat.empty() ? "another place" : held.seat, how, held.tailer));
}

std::string witnessRow(FlushNumber flush) {
    return toRow(Page{flush});
}

} // namespace

Result<Checkpoint> Claim::take(CounterStore& store, const std::stop_token& stop) {
    m_row = TRY(store.getOne(Family::Extra, checkpointKey(m_tailer)));
    Checkpoint checkpoint = m_row ? TRY(parseCheckpoint(*m_row)) : Checkpoint{.tailer = m_tailer};
    if (checkpoint.holder != m_holder) {
        if (!checkpoint.seat.empty() && checkpoint.seat != m_seat) {
            // An earlier generation is the store going back in time, not a rival.
            if (m_generation > 0 && checkpoint.generation >= m_generation) {
                return fencedOff(checkpoint, "has taken over");
            }
            TRY(awaitSilence(store, checkpoint, stop));
        }
        m_generation = std::max(m_generation, checkpoint.generation) + 1;
    }
    checkpoint.generation = m_generation;
    checkpoint.holder = m_holder;
    checkpoint.seat = m_seat;
    checkpoint.isRetired = false;
    TRY(enrol(store, m_tailer));
    TRY(examineWitnesses(store, checkpoint));
    return checkpoint;
}

// This is only courtesy. If the holder was merely slow, it is fenced off all the same.
Result<void> Claim::awaitSilence(CounterStore& store, const Checkpoint& held,
                                 const std::stop_token& stop) const {
    const Duration patience = 4s + 4 * store.settings().flushInterval;
    if (currentInstant() - held.heard > patience + 1min) {
        return {};
    }
    log::info("waiting {} for a sign of the tailer at {}", formatDuration(patience), held.seat);
    for (const Deadline end = deadlineIn(patience); deadlineIn(0s) < end; sleepFor(100ms, stop)) {
        if (stop.stop_requested()) {
            return fail(Error::Kind::Cancelled, "cancelled");
        }
        if (TRY(store.getOne(Family::Extra, checkpointKey(m_tailer))) != m_row) {
            return fencedOff(held, "is running as");
        }
    }
    return {};
}

std::vector<std::string> Claim::witnessKeys() const {
    std::vector<std::string> keys;
    for (int number = 0; number < witnessCount; ++number) {
        keys.push_back(fmt::format("witness:{}:{}", m_tailer, number));
    }
    return keys;
}

// A single server that goes back in time takes the checkpoint with it, and the logs are simply read again.
// One shard of several does not.
Result<void> Claim::examineWitnesses(CounterStore& store, Checkpoint& checkpoint) {
    m_witnesses = TRY(store.mayForget()) ? TRY(store.get(Family::Extra, witnessKeys())) : RowTable::Values();
    const FlushNumber finished = checkpoint.flush - (checkpoint.intent ? 1 : 0);
    FlushNumber latest = checkpoint.flush;
    bool agree = true;
    for (const StoredRow& row : m_witnesses) {
        const FlushNumber stamp = TRY(parsePage(row)).stamp;
        agree = agree && stamp >= finished && stamp <= checkpoint.flush;
        latest = std::max(latest, stamp);
    }
    if (agree) {
        return {};
    }
    checkpoint.lostRows.note(1, currentInstant(),
                             "a shard of the store has lost some of what it had confirmed");
    checkpoint.hasWholeTop = false;
    // Rows may carry the number of a flush that had begun.
    checkpoint.torn = checkpoint.flush = latest + 1;
    checkpoint.intent.reset();
    return {};
}

Result<void> Claim::moveWitnesses(CounterStore& store, FlushNumber flush) {
    if (m_witnesses.empty()) {
        return {};
    }
    const auto keys = witnessKeys();
    if (TRY(store.get(Family::Extra, keys)) != m_witnesses) {
        return fitForAlerts(fail(Error::Kind::Superseded, "the store is not as this tailer left it"));
    }
    CounterStore::Swaps swaps;
    for (auto&& [key, row] : std::views::zip(keys, m_witnesses)) {
        swaps.emplace_back(key, std::exchange(row, witnessRow(flush)), witnessRow(flush));
    }
    return store.swap(Family::Extra, std::move(swaps));
}

Result<void> Claim::write(CounterStore& store, Checkpoint& checkpoint) {
    if (!checkpoint.intent) {
        TRY(moveWitnesses(store, checkpoint.flush));
    }
    checkpoint.heard = currentInstant();
    std::string row = toRow(checkpoint);
    TRY(store.swap(Family::Extra, {{checkpointKey(m_tailer), m_row, row}}));
    m_row = std::move(row);
    return store.settle(Family::Extra);
}

Result<void> Claim::release(CounterStore& store, Checkpoint& checkpoint) {
    checkpoint.seat.clear();
    return write(store, checkpoint);
}

} // namespace penstock::counters
