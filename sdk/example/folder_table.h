#pragma once

#include "core/io/file.h"
#include "plugins/api/call_queue.h"
#include "plugins/api/row_store.h"

namespace penstock {

/// A folder with a file for each row. Files are not flushed, so `state` vouches for nothing, and every sync
/// sends all of its rows.
class FolderTable final : public RowTable {
public:
    FolderTable(Path folder, std::optional<Duration> ttl) : m_folder(std::move(folder)), m_ttl(ttl) {}

    void state(Deadline /*deadline*/, Done<State> done) override { done(State()); }
    void get(std::vector<std::string> keys, Deadline deadline, Done<Values> done) override;
    void put(RowBlock rows, Deadline deadline, Done<void> done) override;
    void remove(std::vector<std::string> keys, Deadline deadline, Done<void> done) override;
    void compareAndSet(std::vector<Swap> swaps, Deadline deadline, Done<Presence> done) override;
    void has(std::vector<std::string> keys, Deadline deadline, Done<Presence> done) override;
    void renew(std::vector<std::string> keys, Deadline deadline, Done<Presence> done) override;
    void listKeys(std::string cursor, Deadline deadline, Done<KeyPage> done) override;
    void barrier(Deadline deadline, Done<void> done) override;

private:
    /// Does `work` after the calls before it, while no other process or table has the folder.
    template <typename T, typename Work>
    void enqueue(Deadline deadline, Done<T> done, Work work);

    Result<std::optional<std::string>> read(std::string_view key) const;
    /// Without a value, removes the row.
    Result<void> write(std::string_view key, std::optional<std::string_view> value) const;

    Path m_folder;
    std::optional<Duration> m_ttl;
    CallQueue m_calls;
};

} // namespace penstock
