#include "plugins/connectors/hbase/hbase_table.h"

#include "core/model/log.h"
#include "plugins/connectors/hbase/call_order.h"
#include "plugins/connectors/hbase/change_marker.h"
#include "plugins/connectors/hbase/partial_copy.h"
#include "plugins/connectors/hbase/parts.h"
#include "plugins/connectors/hbase/region_tally.h"
#include "plugins/connectors/hbase/row_writer.h"

#include <algorithm>
#include <deque>
#include <ranges>

namespace penstock::hbase {
namespace {

using Depth = RowReader::Depth;
using Fate = RowWriter::Fate;
using Keys = std::vector<std::string>;

constexpr std::size_t rowsPerRead = 200;
constexpr std::size_t rowsPerBatch = 2000;
/// Each takes a round trip.
constexpr std::size_t rowsPerAtomicWrite = 32;

class HBaseTable final : public RowTable {
public:
    HBaseTable(Clusters clusters, const Layout& layout, TableOptions options)
        : m_clusters(std::move(clusters)),
          m_options(options),
          m_readers(readersOf(layout)),
          m_writer(home(), m_clusters),
          m_marker(home()),
          m_tally(home(), m_clusters),
          m_order(options.parallelCalls) {}

    Traits traits() const override {
        return {.failsOver = m_clusters.size() > 1 || m_clusters.front()->gatewayCount() > 1,
                .scans = !layout().isSalted,
                .counts = !layout().isSalted};
    }

    // The marker is for one caller at a time, which counting as a write ensures.
    void state(Deadline deadline, Done<State> done) override {
        m_order.add({true, std::nullopt, deadline,
                     [=, this, done = std::move(done)] { done(currentState(deadline)); }});
    }

    void get(Keys keys, Deadline deadline, Done<Values> done) override {
        if (keys.empty()) {
            readTable(deadline, std::move(done), [](RowReader& reader, Deadline end) -> Result<Values> {
                TRY(reader.requireWhole(end));
                return Values();
            });
            return;
        }
        readRows(std::move(keys), Depth::Cells, deadline, std::move(done),
                 [this](const HeldRow& row) { return layout().jsonOf(row); });
    }

    void has(Keys keys, Deadline deadline, Done<Presence> done) override {
        readRows(std::move(keys), Depth::Presence, deadline, std::move(done),
                 [](const HeldRow& row) -> Result<bool> { return row.exists(); });
    }

    void put(RowBlock rows, Deadline deadline, Done<void> done) override {
        const bool isAtomic = rows.rowCount() <= rowsPerAtomicWrite;
        const auto block = std::make_shared<const RowBlock>(std::move(rows));
        Keys keys;
        for (std::size_t row = 0; row < block->rowCount(); ++row) {
            keys.emplace_back(block->key(row));
        }
        write(divide(std::move(keys), isAtomic ? rowsPerAtomicWrite : rowsPerBatch,
                     [&](std::size_t row) { return block->value(row).size(); }),
              deadline, withoutPresence(std::move(done)),
              [=, this](const Part& part, Presence&) -> Result<void> {
                  const auto cellsAt = [&](std::size_t i) {
                      return layout().cellsOf(block->value(part.first + i));
                  };
                  if (isAtomic) {
                      return m_writer.changeEach(
                          part.keys,
                          [&](std::size_t i, const HeldRow&) -> Result<Fate> { return TRY(cellsAt(i)); },
                          deadline);
                  }
                  TRY(m_writer.replaceAll(part.keys, cellsAt, deadline));
                  return layout().isOfNotes() ? Result<void>() : m_tally.add(part.keys, deadline);
              });
    }

    void remove(Keys keys, Deadline deadline, Done<void> done) override {
        write(divide(std::move(keys), rowsPerBatch), deadline, withoutPresence(std::move(done)),
              [=, this](const Part& part, Presence&) { return m_writer.remove(part.keys, deadline); });
    }

    void compareAndSet(std::vector<Swap> swaps, Deadline deadline, Done<Presence> done) override {
        auto parts =
            divide(swaps | std::views::transform(&Swap::key) | std::ranges::to<Keys>(), rowsPerAtomicWrite);
        write(std::move(parts), deadline, std::move(done),
              [=, this, swaps = std::move(swaps)](const Part& part, Presence& made) {
                  const auto decide = [&](std::size_t i, const HeldRow& held) -> Result<Fate> {
                      const Swap& swap = swaps[part.first + i];
                      made[i] = TRY(isAsExpected(held, swap.expected));
                      return !made[i]           ? Fate(RowWriter::Keep())
                             : swap.replacement ? Fate(TRY(layout().cellsOf(*swap.replacement)))
                                                : Fate(RowWriter::Remove());
                  };
                  return m_writer.changeEach(part.keys, decide, deadline);
              });
    }

    // HBase has no other way than to write the cells again.
    void renew(Keys keys, Deadline deadline, Done<Presence> done) override {
        write(divide(std::move(keys), m_options.isShared ? rowsPerAtomicWrite : rowsPerRead), deadline,
              std::move(done), [=, this](const Part& part, Presence& found) {
                  const auto decide = [&](std::size_t i, const HeldRow& held) -> Result<Fate> {
                      found[i] = held.exists();
                      Cells cells;
                      for (const thrift2::Cell& cell : held.cells) {
                          cells.push_back(cellOf(cell.family, cell.qualifier, cell.value));
                      }
                      return found[i] ? Fate(std::move(cells)) : RowWriter::Keep();
                  };
                  return m_options.isShared ? m_writer.changeEach(part.keys, decide, deadline)
                                            : m_writer.changeAll(part.keys, Depth::Cells, decide, deadline);
              });
    }

    void limitPages(std::size_t keys) override { m_keysPerPage = std::max(keys, 1UZ); }

    void listKeys(std::string cursor, Deadline deadline, Done<KeyPage> done) override {
        readTable(
            deadline, std::move(done),
            [cursor = std::move(cursor), size = m_keysPerPage.load()](RowReader& reader,
                                                                      Deadline end) -> Result<KeyPage> {
                KeyPage page;
                // A cursor is a sign, since a key may be empty, and then the next page's first key.
                const Range rest{.from = cursor.empty() ? std::nullopt : std::optional(cursor.substr(1))};
                TRY(reader.scan(rest, Depth::Presence, size + 1, end, [&](std::string key, const HeldRow&) {
                    if (page.keys.size() == size) {
                        page.next = ">" + key;
                    } else {
                        page.keys.push_back(std::move(key));
                    }
                    return !page.next;
                }));
                return page;
            });
    }

    void scan(const Range& range, std::size_t limit, Deadline deadline, const Done<RowBlock>& done) override {
        readTable(deadline, done, [=, this](RowReader& reader, Deadline end) -> Result<RowBlock> {
            TRY(checkRange(range));
            RowBlock rows;
            const auto add = [&](const std::string& key, const HeldRow& row) -> Result<bool> {
                rows.add(key, TRY(layout().jsonOf(row)).value());
                return rows.rowCount() < limit;
            };
            TRY(limit > 0 ? reader.scan(range, Depth::Cells, limit, end, add) : Result<void>());
            return rows;
        });
    }

    void count(const Range& range, Deadline deadline, const Done<std::int64_t>& done) override {
        readTable(deadline, done, [=, this](RowReader& reader, Deadline end) -> Result<std::int64_t> {
            TRY(checkRange(range));
            std::int64_t rows = 0;
            TRY(reader.scan(range, Depth::Presence, SIZE_MAX, end, [&](const std::string&, const HeldRow&) {
                ++rows;
                return true;
            }));
            return rows;
        });
    }

    void versions(const std::string& key, const std::string& column, std::size_t limit, Deadline deadline,
                  const Done<std::vector<Version>>& done) override {
        readTable(deadline, done, [=](RowReader& reader, Deadline end) -> Result<std::vector<Version>> {
            std::vector<Version> found;
            for (thrift2::Cell& cell : TRY(reader.versions(key, column, limit, end))) {
                found.push_back({Instant(Duration(cell.time)), std::move(cell.value)});
            }
            return found;
        });
    }

    void mark(bool isWhole, Deadline deadline, const Done<void>& done) override {
        m_order.add({true, std::nullopt, deadline, [=, this] { done(markCopy(isWhole, deadline)); }});
    }

    // HBase has logged every write that it has answered.
    void barrier(Deadline deadline, Done<void> done) override {
        m_order.add({false, std::nullopt, deadline,
                     [=, this, done = std::move(done)] { done(confirmWrites(deadline)); }});
    }

private:
    using PartWrite = std::function<Result<void>(const Part&, Presence&)>;

    std::deque<RowReader> readersOf(const Layout& layout) const {
        std::deque<RowReader> readers;
        for (const auto& cluster : m_clusters) {
            Clusters witnesses = m_options.isForServing ? m_clusters : Clusters();
            std::erase(witnesses, cluster);
            readers.emplace_back(cluster, layout, std::move(witnesses));
        }
        return readers;
    }

    RowReader& home() { return m_readers.front(); }
    const Layout& layout() const { return m_readers.front().layout(); }

    static Done<Presence> withoutPresence(Done<void> done) {
        return [done = std::move(done)](const Result<Presence>& result) {
            done(result ? Result<void>() : Failure(result.error()));
        };
    }

    /// Makes `read(reader, deadline)` on the first cluster that answers.
    template <typename Read>
    auto withFailover(Deadline deadline, const Read& read) {
        if (!m_options.failsOver || m_readers.size() == 1 || Clock::now() >= deadline) {
            return read(home(), deadline);
        }
        const bool startsAtHome = home().cluster().isWorthTrying();
        for (std::size_t tries = 0;; ++tries) {
            RowReader& reader = m_readers[(tries + (startsAtHome ? 0 : 1)) % m_readers.size()];
            const std::size_t left = m_readers.size() - tries;
            auto result = read(reader, shareOf(deadline, left));
            const bool isDown = !result && result.error().kind == Error::Kind::Unreachable;
            isDown ? reader.cluster().shun() : reader.cluster().trust();
            if (!isDown || left == 1) {
                return result;
            }
        }
    }

    template <typename T, typename Read>
    void readTable(Deadline deadline, Done<T> done, Read read) {
        m_order.add(
            {false, std::nullopt, deadline, [=, this, done = std::move(done), read = std::move(read)] {
                 done(withFailover(deadline, read));
             }});
    }

    template <typename Answers, typename Convert>
    void readRows(Keys keys, Depth depth, Deadline deadline, Done<Answers> done, Convert convert) {
        runParts<Answers>(m_order, false, divide(std::move(keys), rowsPerRead), deadline, std::move(done),
                          [=, this](const Part& part, Answers& answers) -> Result<void> {
                              const auto rows =
                                  TRY(withFailover(deadline, [&](RowReader& reader, Deadline end) {
                                      return reader.rows(part.keys, depth, end);
                                  }));
                              for (std::size_t i = 0; i < rows.size(); ++i) {
                                  answers[i] = TRY(convert(rows[i]));
                              }
                              return {};
                          });
    }

    void write(std::vector<Part> parts, Deadline deadline, Done<Presence> done, PartWrite writePart) {
        runParts<Presence>(m_order, true, std::move(parts), deadline, std::move(done),
                           [this, writePart = std::move(writePart)](const Part& part, Presence& answers) {
                               auto result = writePart(part, answers);
                               const std::scoped_lock lock(m_mutex);
                               if (!m_writesSinceBarrier || *m_writesSinceBarrier) {
                                   m_writesSinceBarrier = result;
                               }
                               return result;
                           });
    }

    Result<void> confirmWrites(Deadline deadline) {
        if (Clock::now() >= deadline) {
            return fitForAlerts(fail(Error::Kind::Unreachable, "HBase cluster {} did not answer in time",
                                     home().cluster().name()));
        }
        std::unique_lock lock(m_mutex);
        const auto writes = std::exchange(m_writesSinceBarrier, std::nullopt);
        lock.unlock();
        if (!writes) {
            // Callers use a barrier to learn whether the store answers.
            TRY(home().rows(std::array{std::string()}, Depth::Presence, deadline));
            return {};
        }
        if (const auto recorded = m_tally.record(deadline); !recorded) {
            log::warning("could not note how rows fell on regions: {}", recorded.error().message);
        }
        return *writes;
    }

    Result<void> markCopy(bool isWhole, Deadline deadline) {
        if (m_clusters.size() == 1) {
            return {};
        }
        TRY(m_writer.setup(deadline));
        return noteCopy(home().cluster(), layout(), !isWhole, deadline);
    }

    Result<State> currentState(Deadline deadline) {
        const std::string instance = TRY(home().cluster().id(deadline));
        State state = TRY(m_marker.state(deadline));
        // A cluster that joins has none of the rows that were written before.
        state.instance = fmt::format("{} of {}", instance, m_clusters.size());
        return state;
    }

    Result<bool> isAsExpected(const HeldRow& held, const std::optional<std::string>& expected) const {
        if (!expected || !held.exists()) {
            return expected.has_value() == held.exists();
        }
        Cells cells = TRY(layout().cellsOf(*expected));
        std::ranges::sort(cells, {}, &thrift2::Cell::qualifier);
        return std::ranges::equal(cells, held.cells, [](const thrift2::Cell& a, const thrift2::Cell& b) {
            return a.qualifier == b.qualifier && a.value == b.value;
        });
    }

    Result<void> checkRange(const Range& range) const {
        if (layout().isSalted) {
            return invalid("its keys are salted, so they lie in no order");
        }
        return range.filters.empty() ? Result<void>() : invalid("its store cannot filter rows");
    }

    Clusters m_clusters;
    TableOptions m_options;
    std::deque<RowReader> m_readers; ///< One for each cluster.
    RowWriter m_writer;
    ChangeMarker m_marker;
    RegionTally m_tally;
    std::atomic<std::size_t> m_keysPerPage = rowsPerBatch;
    std::mutex m_mutex;
    /// The first failure among them. Nothing if there were none at all.
    std::optional<Result<void>> m_writesSinceBarrier;
    CallOrder m_order;
};

} // namespace

std::unique_ptr<RowTable> openTable(Clusters clusters, const Layout& layout, TableOptions options) {
    return std::make_unique<HBaseTable>(std::move(clusters), layout, options);
}

} // namespace penstock::hbase
