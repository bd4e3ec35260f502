#pragma once

#include "plugins/counters/counter_settings.h"
#include "plugins/counters/store/rows.h"

#include <mutex>

namespace penstock::counters {

/// The families of the table `counters.NAME`. Each kind of window has its own, so that its pages expire.
enum class Family { Minute, Hour, Day, Total, Extra };
constexpr auto namesOf(Family /*tag*/) {
    return std::to_array<std::string_view>({"minute", "hour", "day", "total", "extra"});
}
constexpr Family familyOf(Window window) {
    return static_cast<Family>(window);
}

/// A counter's rows in its store: heads in `Total`, pages under their window, and all else in `Extra`. Calls
/// wait, and any thread may make them. After a failure it connects anew.
///
/// Every write is a compare-and-set, so that neither a replaced tailer nor a write that arrives late can
/// undo a later one.
class CounterStore {
public:
    using Swaps = std::vector<RowTable::Swap>;
    using KeyVisitor = std::function<Result<bool>(std::vector<std::string>)>;

    /// `patience` is for each call.
    CounterStore(CounterSettings settings, std::shared_ptr<const ServiceSetup> setup, Duration patience);

    const CounterSettings& settings() const { return m_settings; }
    /// Those that are in use.
    std::vector<Family> families() const;

    Result<RowTable::Values> get(Family family, std::vector<std::string> keys);
    Result<StoredRow> getOne(Family family, const std::string& key);
    /// Fails as `Superseded` if any row is not as expected. The others may have been written.
    Result<void> swap(Family family, Swaps swaps);
    /// Makes earlier writes durable, and visible to readers.
    Result<void> settle(Family family);
    /// Shows the keys a page at a time, in no order and perhaps twice, until `visit` gives false.
    Result<void> visitKeys(Family family, const KeyVisitor& visit);
    Result<void> remove(Family family, std::vector<std::string> keys);
    /// Whether it may lose rows that it has confirmed, and go on answering.
    Result<bool> mayForget();

private:
    struct Link;

    Result<std::shared_ptr<RowTable>> open(Family family);
    template <typename T, typename Call>
    Result<T> call(Family family, Call make);

    CounterSettings m_settings;
    std::shared_ptr<const ServiceSetup> m_setup;
    Duration m_patience;
    std::mutex m_mutex;
    std::shared_ptr<Link> m_link;
};

} // namespace penstock::counters
