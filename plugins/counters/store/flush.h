#pragma once

#include "plugins/counters/store/spill.h"
#include "plugins/counters/store/top_keeper.h"

namespace penstock::counters {

/// What a flush adds to one subject.
struct Growth {
    std::string headKey;
    std::optional<std::string_view> key; ///< If the subject is one. It must outlast the flush.
    std::vector<Tally> tallies;
};

/// Writes the rows of the flush that a checkpoint has begun. Given the same growths, it may be done again
/// after a failure at any point: what carries the flush's stamp is passed over.
class Flush {
public:
    /// The references must outlive it.
    Flush(CounterStore& store, const Checkpoint& checkpoint, TopKeeper& top)
        : m_store(store), m_checkpoint(checkpoint), m_top(top) {}

    /// Once for each subject.
    Result<void> add(Growth growth);
    /// Returns when all is durable.
    Result<void> finish();

private:
    struct Writes;

    Result<void> prepareWrites();
    Result<void> grow(Head& head, Growth& growth, Spill& spill) const;
    Result<void> write(Writes& writes);
    Result<void> awaitWrites();

    CounterStore& m_store;
    const Checkpoint& m_checkpoint;
    TopKeeper& m_top;
    std::vector<Growth> m_growths;
    std::size_t m_weight = 0;
    /// One lot is written while the next is prepared.
    std::future<Result<void>> m_writing;
};

} // namespace penstock::counters
