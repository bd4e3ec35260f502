#include "plugins/transfer/store_writer.h"

#include "core/data/row_encoder.h"
#include "core/io/channel.h"

#include <thread>

namespace penstock {
namespace {

// A block is small enough to stay in the processor's cache between being encoded and being sent.
constexpr std::size_t bytesPerBlock = 256 << 10;
constexpr std::size_t keysPerDelete = 2000;
constexpr std::size_t mostCallsInFlight = 16;

/// Calls that the store has yet to answer. Rows are counted as it answers for them.
class CallWindow {
public:
    explicit CallWindow(std::int64_t& doneRows) : m_doneRows(doneRows) {}

    /// Waits for room, and gives the callback for one more call.
    Result<Done<void>> next(std::size_t rows) {
        TRY(waitUntil(mostCallsInFlight - 1));
        return m_calls.emplace_back(Pending<void>(), rows).first.done();
    }

    Result<void> waitUntil(std::size_t unanswered) {
        for (; m_calls.size() > unanswered; m_calls.pop_front()) {
            TRY(m_calls.front().first.wait());
            m_doneRows += static_cast<std::int64_t>(m_calls.front().second);
        }
        return {};
    }

private:
    std::int64_t& m_doneRows;
    std::deque<std::pair<Pending<void>, std::size_t>> m_calls;
};

/// Reads ahead of its caller.
class Prefetcher {
public:
    explicit Prefetcher(BatchReader& reader)
        : m_thread([this, &reader] {
              for (bool hasMore = true; hasMore;) {
                  auto batch = reader.next();
                  hasMore = batch && *batch;
                  hasMore &= m_batches.send(std::move(batch));
              }
              m_batches.close();
          }) {}
    Prefetcher(Prefetcher&&) = delete;
    ~Prefetcher() { m_batches.close(); }

    Result<std::optional<Batch>> next() { return m_batches.receive().value_or(std::optional<Batch>()); }

private:
    Channel<Result<std::optional<Batch>>> m_batches{2};
    std::jthread m_thread;
};

} // namespace

Result<void> writeRows(const Load& load, std::int64_t expectedRows, TransferCounts& counts) {
    const auto reader = TRY(load.engine.query("SELECT * FROM " + load.relation));
    const auto encoder = TRY(RowEncoder::create(reader->columns(), load.target.key).within(load.sourceName));
    Prefetcher batches(*reader);
    CallWindow window(counts.written);
    RowBlock block;
    const auto send = [&]() -> Result<void> {
        TRY(load.checkNotCancelled());
        auto done = TRY(window.next(block.rowCount()));
        load.store.put(std::exchange(block, {}), deadlineIn(storeTimeout), std::move(done));
        block.buffer().room(bytesPerBlock + bytesPerBlock / 8);
        return {};
    };
    while (const auto batch = TRY(batches.next())) {
        counts.read += batch->rowCount();
        for (std::int64_t row = 0; row < batch->rowCount(); ++row) {
            TRY(encoder.appendRow(*batch, row, block));
            if (block.byteCount() >= bytesPerBlock) {
                TRY(send());
            }
        }
        load.host.progress(
            fmt::format("wrote {} of {}", grouped(counts.written), counted(expectedRows, "row")));
    }
    TRY(send());
    TRY(window.waitUntil(0));
    if (counts.written != expectedRows) {
        return fail("{} changed while it was being read: it had {}, and then {}", load.sourceName,
                    counted(expectedRows, "row"), grouped(counts.written));
    }
    return {};
}

Result<void> deleteRows(const Load& load, std::vector<std::string> keys, TransferCounts& counts) {
    CallWindow window(counts.deleted);
    for (std::span rest(keys); !rest.empty();) {
        TRY(load.checkNotCancelled());
        const auto some = rest.first(std::min(rest.size(), keysPerDelete));
        rest = rest.subspan(some.size());
        auto done = TRY(window.next(some.size()));
        load.store.remove({std::move_iterator(some.begin()), std::move_iterator(some.end())},
                          deadlineIn(storeTimeout), std::move(done));
        load.host.progress(
            fmt::format("deleted {} of {}", grouped(counts.deleted), counted(std::ssize(keys), "row")));
    }
    return window.waitUntil(0);
}

Result<void> settle(const Load& load) {
    Pending<void> settled;
    load.store.barrier(deadlineIn(storeTimeout), settled.done());
    return settled.wait();
}

} // namespace penstock
