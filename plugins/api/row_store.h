#pragma once

#include "core/data/row_block.h"
#include "core/model/served_table.h"

#include <functional>
#include <future>

namespace penstock {

using Deadline = std::chrono::steady_clock::time_point;

/// Called exactly once, on any thread, possibly before the call that took it returns. It must not block.
template <typename T>
using Done = std::function<void(Result<T>)>;

/// The rows of one served table in its store.
///
/// Calls return at once, may come from any thread, and take effect in the order they were made. One that the
/// store has not answered by its deadline fails as `Unreachable`; a write that fails may have been applied in
/// part. Destroying the table waits for the callbacks of unfinished calls, which may fail. After an
/// `Unreachable` failure, opening the table again finds the servers that hold it by then.
class RowTable {
public:
    struct KeyPage {
        std::vector<std::string> keys;
        std::optional<std::string> next; ///< The cursor of the next page, if there is one.
        /// Copies left on a server that no longer holds their key. No read finds them.
        std::vector<std::string> misplaced{};
    };
    struct Traits {
        bool listsKeys = true;
        bool failsOver = false; ///< Another server takes the place of one that is lost.
        /// The most bytes of key and value, where the limit is low enough to be met.
        std::optional<std::size_t> largestRow{};
        bool scans = false;  ///< It has `scan`.
        bool counts = false; ///< It has `count`.
        bool filters = false;
        bool needsMark = false; ///< It can lose a table whole and go on answering.
    };
    /// Signs by which a writer can tell whether the store is as it left it.
    struct State {
        /// Changes when the store may have lost rows or gone back to older ones, as in a restart, a failover
        /// or a flush. Empty if it cannot tell, as for a cache, which may drop any row at any moment.
        std::string instance{};
        /// Changes with every write to the table, where the store can tell.
        std::string revision{};
        /// Changes when keys come or go, perhaps those of other tables.
        std::string census{};
        /// How many keys, of any table, it has dropped for lack of room.
        std::int64_t evictions = 0;
    };
    /// Some rows, in the store's order of keys.
    struct Range {
        std::optional<std::string> from{}; ///< The first key that is in it.
        std::optional<std::string> to{};   ///< The first key that is not.
        /// Columns, and the exact text that each must have. Only with the trait `filters`.
        std::vector<std::pair<std::string, std::string>> filters{};
    };

    /// A write that holds only if the row is as `get` last gave it. Nothing stands for no row.
    struct Swap {
        std::string key;
        std::optional<std::string> expected;
        std::optional<std::string> replacement;
    };

    /// A value that a cell has had.
    struct Version {
        Instant time;
        std::string value;
    };

    /// Each row's JSON, or nothing for a missing or expired row.
    using Values = std::vector<std::optional<std::string>>;
    /// For each key, whether it has a row.
    using Presence = std::vector<bool>;

    virtual ~RowTable() = default;

    virtual Traits traits() const { return {}; }
    virtual void state(Deadline deadline, Done<State> done) = 0;

    /// In the order of `keys`. A store that cannot be asked is an error, never a missing row.
    virtual void get(std::vector<std::string> keys, Deadline deadline, Done<Values> done) = 0;
    /// Replaces each row whole, with the table's TTL.
    virtual void put(RowBlock rows, Deadline deadline, Done<void> done) = 0;
    virtual void remove(std::vector<std::string> keys, Deadline deadline, Done<void> done) = 0;
    /// Makes each swap atomically, whoever else is writing, and says which were made. The keys are distinct.
    virtual void compareAndSet(std::vector<Swap> swaps, Deadline deadline, Done<Presence> done) = 0;
    virtual void has(std::vector<std::string> keys, Deadline deadline, Done<Presence> done) = 0;
    /// Starts the TTL afresh for each row that exists. Only for a table that has one.
    virtual void renew(std::vector<std::string> keys, Deadline deadline, Done<Presence> done) = 0;
    /// Removes what `listKeys` found misplaced, and leaves the rows themselves.
    virtual void removeMisplaced(const std::vector<std::string>& /*keys*/, Deadline /*deadline*/,
                                 const Done<void>& done) {
        done({});
    }
    /// Lists the table's keys in no order, from an empty cursor. A key may be listed twice. Fails without the
    /// trait `listsKeys`.
    virtual void listKeys(std::string cursor, Deadline deadline, Done<KeyPage> done) = 0;
    /// Has later calls of `listKeys` look at about this many keys, where readers must wait for each call.
    virtual void limitPages(std::size_t /*keys*/) {}
    /// The first `limit` rows of the range. These three fail as `Invalid` where the store cannot do them.
    virtual void scan(const Range& /*range*/, std::size_t /*limit*/, Deadline /*deadline*/,
                      const Done<RowBlock>& done) {
        done(invalid("its store keeps keys in no order, so it cannot be scanned"));
    }
    virtual void count(const Range& /*range*/, Deadline /*deadline*/, const Done<std::int64_t>& done) {
        done(invalid("its store cannot count rows"));
    }
    /// Newest first.
    virtual void versions(const std::string& /*key*/, const std::string& /*column*/, std::size_t /*limit*/,
                          Deadline /*deadline*/, const Done<std::vector<Version>>& done) {
        done(invalid("its store keeps no older versions"));
    }
    /// Records, where losing the rows would lose the record too, whether the store has all the table's rows.
    /// Only with the trait `needsMark`, or on a store that has several clusters.
    virtual void mark(bool /*isWhole*/, Deadline /*deadline*/, const Done<void>& done) { done({}); }
    /// Succeeds only if the store holds every earlier write. Until then a store may keep writes from readers,
    /// and drop them if the table is destroyed.
    virtual void barrier(Deadline deadline, Done<void> done) = 0;
};

/// Something that holds rows by table, family and key.
class RowStore {
public:
    virtual ~RowStore() = default;

    /// A table that was never written opens as an empty one. It may outlive the store.
    virtual Result<std::unique_ptr<RowTable>> open(const ServedTable& table) = 0;
    /// For reads alone. `get` may be answered by a replica, and so miss the latest writes, unless the table
    /// is writable or cached. With `needsMark` in both the table and its traits, a key without a row fails
    /// `get` as `NotFound` unless the table is marked as whole.
    virtual Result<std::unique_ptr<RowTable>> openForServing(const ServedTable& table) { return open(table); }
    /// A side table of Penstock's own records about `table`, created when first written. `kind` is a word.
    /// Its keys are any text, and its rows have any columns.
    virtual Result<std::unique_ptr<RowTable>> openNotes(const ServedTable& table, std::string_view kind,
                                                        std::optional<Duration> ttl) {
        return open({.name = table.name,
                     .store = table.store,
                     .storeName = table.storeName,
                     .family = fmt::format("{}-{}", table.family, kind),
                     .key = {"key"},
                     .ttl = ttl,
                     .cluster = table.cluster});
    }
};

/// For callers that wait: pass `done()` to one call, then `wait()` for its result.
template <typename T>
class Pending {
public:
    Done<T> done() {
        return [promise = m_promise](Result<T> result) { promise->set_value(std::move(result)); };
    }
    Result<T> wait() { return m_future.get(); }

private:
    std::shared_ptr<std::promise<Result<T>>> m_promise = std::make_shared<std::promise<Result<T>>>();
    std::future<Result<T>> m_future = m_promise->get_future();
};

/// Makes one call, as `call(done)`, and waits for its result.
template <typename T, typename Call>
Result<T> resultOf(Call call) {
    Pending<T> pending;
    call(pending.done());
    return pending.wait();
}

inline Deadline deadlineIn(Duration timeout) {
    return std::chrono::steady_clock::now() + timeout;
}

} // namespace penstock
