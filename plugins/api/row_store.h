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
/// part. Destroying the table waits for the callbacks of unfinished calls, which may fail.
class RowTable {
public:
    struct KeyPage {
        std::vector<std::string> keys;
        std::optional<std::string> next; ///< The cursor of the next page, if there is one.
    };
    /// Each row's JSON, or nothing for a missing or expired row.
    using Values = std::vector<std::optional<std::string>>;

    virtual ~RowTable() = default;

    /// In the order of `keys`. A store that cannot be asked is an error, never a missing row.
    virtual void get(std::vector<std::string> keys, Deadline deadline, Done<Values> done) = 0;
    /// Replaces each row whole, with the table's TTL.
    virtual void put(RowBlock rows, Deadline deadline, Done<void> done) = 0;
    virtual void remove(std::vector<std::string> keys, Deadline deadline, Done<void> done) = 0;
    /// Lists the table's keys in no order, from an empty cursor. A key may be listed twice.
    virtual void listKeys(std::string cursor, Deadline deadline, Done<KeyPage> done) = 0;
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

inline Deadline deadlineIn(Duration timeout) {
    return std::chrono::steady_clock::now() + timeout;
}

} // namespace penstock
