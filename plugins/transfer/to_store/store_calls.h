#pragma once

#include "plugins/transfer/records/key_list.h"
#include "plugins/transfer/to_store/load.h"

#include <deque>

// A load's bulk work on its store: paced by its throttle, pipelined, and in bounded memory.
namespace penstock {

/// Calls that the store has yet to answer.
class CallWindow {
public:
    explicit CallWindow(const Load& load);

    /// Waits until one more call may be made.
    Result<void> makeRoom() { return waitUntil(m_width - 1); }
    /// `finish` waits for the call's answer and acts on it. They are run in order, on the caller's thread.
    void add(std::move_only_function<Result<void>()> finish) { m_calls.push_back(std::move(finish)); }
    Result<void> waitUntil(std::size_t unanswered);

private:
    std::size_t m_width;
    std::deque<std::move_only_function<Result<void>()>> m_calls;
};

class RowWriter {
public:
    /// Rows are added to `written` as the store answers for them.
    RowWriter(const Load& load, std::int64_t expected, std::int64_t& written)
        : m_load(load), m_expected(expected), m_written(written), m_window(load) {}

    Result<void> put(RowBlock rows);
    Result<void> finish() { return m_window.waitUntil(0); }

private:
    Result<void> send(RowBlock rows);

    const Load& m_load;
    std::int64_t m_expected;
    std::int64_t& m_written;
    CallWindow m_window;
};

struct Listing {
    KeyList keys;
    KeyList misplaced{};
};

// `table` is the load's own, or the same table under its former key format.

Result<Listing> listKeys(const Load& load, RowTable& table);
/// Gives `present` each of the keys that has a row, and counts those that have none.
Result<std::int64_t> lookUpKeys(const Load& load, RowTable& table, const KeyList& keys,
                                const KeyVisitor& present = {});
/// Counts the keys that had no row to renew.
Result<std::int64_t> renewKeys(const Load& load, const KeyList& keys);
/// Keys are added to `deleted` as the store answers for them.
Result<void> removeKeys(const Load& load, RowTable& table, const KeyList& keys, std::int64_t& deleted);
Result<void> removeMisplacedKeys(const Load& load, RowTable& table, const KeyList& keys);

Result<RowTable::State> stateOf(RowTable& table);
/// Waits until the store holds all that was sent.
Result<void> settle(RowTable& table);

} // namespace penstock
