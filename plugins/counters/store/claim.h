#pragma once

#include "plugins/counters/store/checkpoint.h"

namespace penstock::counters {

/// One process's hold on a tailer's checkpoint, which lasts over its reconnections. Whoever takes it over
/// makes every later write of this one fail.
class Claim {
public:
    /// `seat` must be the same only for processes that a lock keeps from running at once.
    Claim(std::string tailer, std::string seat) : m_tailer(std::move(tailer)), m_seat(std::move(seat)) {}

    /// Gives the checkpoint as it stands, or one without a `part` if there is none. `Refused` while another
    /// process keeps writing it, or if one has taken it from this.
    Result<Checkpoint> take(CounterStore& store, const std::stop_token& stop);
    /// Durably. Fails as `Superseded` if the store is not as this left it; then `take` it again.
    Result<void> write(CounterStore& store, Checkpoint& checkpoint);
    /// The same, and then anyone may take it without waiting.
    Result<void> release(CounterStore& store, Checkpoint& checkpoint);

private:
    Result<void> awaitSilence(CounterStore& store, const Checkpoint& held, const std::stop_token& stop) const;
    Result<void> examineWitnesses(CounterStore& store, Checkpoint& checkpoint);
    Result<void> moveWitnesses(CounterStore& store, FlushNumber flush);
    std::vector<std::string> witnessKeys() const;

    std::string m_tailer;
    std::string m_seat;
    std::string m_holder = uniqueName();
    std::int64_t m_generation = 0;
    StoredRow m_row;
    /// Rows spread over the shards of a store that may forget, which all hold the last flush's number.
    RowTable::Values m_witnesses;
};

} // namespace penstock::counters
