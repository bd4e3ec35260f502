#pragma once

#include "core/model/time.h"

#include <map>
#include <optional>
#include <stop_token>
#include <vector>

namespace penstock {

/// One entry under `counters`, as its settings were when it was opened. Calls wait, and any thread may make
/// them. A store that does not answer fails a call as `Unreachable`.
class Counter {
public:
    using Parameters = std::map<std::string, std::string, std::less<>>;

    struct Tailing {
        /// What this host's stream is called in the store. It is remembered, and made up if it never was
        /// given.
        std::string tailer{};
        /// End once all that the logs hold is counted and archived. Otherwise a store's outage is waited out.
        bool untilIdle = false;
    };

    struct Rebuilding {
        std::optional<Date> day{}; ///< Nothing to start afresh from the whole archive.
        bool allowsLoss = false;   ///< Even if the archive has fewer events than were counted.
    };

    /// A figure on which the archive and the store disagree.
    struct Mismatch {
        std::string key;
        std::string figure; ///< The metric, with any dimensions and the summed field.
        std::string archived;
        std::string counted;
    };

    struct Comparison {
        std::int64_t events = 0, keys = 0;                  ///< In the archive.
        std::int64_t missing = 0, extra = 0, different = 0; ///< Keys.
        std::vector<Mismatch> examples{};
    };

    virtual ~Counter() = default;

    /// Counts this host's logs until `stop`, which is no failure. `Refused` if another tailer has the stream,
    /// or takes it over.
    virtual Result<void> tail(const Tailing& tailing, const std::stop_token& stop) = 0;
    /// The JSON that the serving API gives. `question` is `get`, `top`, `funnel` or `status`.
    virtual Result<std::string> ask(std::string_view question, Parameters parameters) = 0;
    /// Counts this host's share again from the archive, and gives the number of events. A running tailer
    /// stands aside meanwhile.
    virtual Result<std::int64_t> rebuild(const Rebuilding& rebuilding, const std::stop_token& stop) = 0;
    /// Keeps a tailer's counts, but no longer waits for it, until it runs again.
    virtual Result<void> retire(const std::string& tailer) = 0;
    /// Recomputes a day from the archive in SQL, and compares it with the store.
    virtual Result<Comparison> reconcile(Date day, const std::stop_token& stop) = 0;
};

} // namespace penstock
