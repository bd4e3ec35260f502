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
    /// The same, but `get` may be answered by a replica, and so miss the latest writes.
    virtual Result<std::unique_ptr<RowTable>> openForServing(const ServedTable& table) { return open(table); }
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
