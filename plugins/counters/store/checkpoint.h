#pragma once

#include "plugins/counters/logs/log_record.h"
#include "plugins/counters/store/counter_store.h"

namespace penstock::counters {

/// Something that went wrong now and then. Its text quotes no event.
struct Mishap {
    std::int64_t count = 0;
    Instant last{};
    std::string cause{};

    void note(std::int64_t more, Instant when, std::string why) {
        *this = {count + more, when, std::move(why)};
    }
};

/// All that the store knows of one tailer. It is one row, so that it changes in one step.
struct Checkpoint {
    /// A flush that has begun. Its bytes are those from `from` to `counted` of each log.
    struct Intent {
        Instant began;     ///< It decides which times are absurd, and which windows are kept.
        Setting entry;     ///< The counter's settings then.
        std::int64_t size; ///< Of its batch. A replay that finds another has lost bytes.
    };

    struct Keeping {
        Retention retention;
        Instant since;
    };

    std::string tailer{};
    std::string part{}; ///< In the keys of its rows.
    std::string zone{};
    std::map<Window, Keeping> windows{};

    std::int64_t generation = 0; ///< Grows with each process that takes the stream.
    std::string holder{};        ///< That process.
    std::string seat{};          ///< Its host and folder, until it lets go.

    FlushNumber flush = 0;
    std::optional<Intent> intent{};
    /// The last flush that could not be redone whole. Pages may be ahead of any head that is older.
    FlushNumber torn = 0;
    /// A day that is to be taken out of every row before anything more is counted.
    std::optional<Date> clearing{};
    std::vector<LogRecord> logs{};
    SeriesList series{};
    bool hasWholeTop = true; ///< Every flush has kept the top lists.

    std::optional<Instant> completeTo{};
    Instant newest{};  ///< No event that it has counted is later, but for those dated ahead of its clock.
    Instant started{}; ///< When it first ran, or was last rebuilt whole.
    Instant heard{};
    bool isRetired = false;
    std::int64_t behindBytes = 0;
    Mishap badLines{};
    Mishap lostBytes{};
    Mishap lostRows{};
    std::string logTrouble{};
    std::string archiveTrouble{};

    /// Notes the windows that are kept from now on.
    void keepWindowsOf(const CounterSettings& settings);
};

/// What holds for all these tailers.
Coverage coverageOf(std::span<const Checkpoint> tailers, const CounterSettings& settings);
/// Days in one zone cannot be added to those in another.
Result<void> checkZones(std::span<const Checkpoint> tailers, const CounterSettings& settings);

/// A `part` that no row has yet.
std::string newPart();
std::string checkpointKey(std::string_view tailer);
std::string toRow(const Checkpoint& checkpoint);
Result<Checkpoint> parseCheckpoint(const std::string& row);

/// Adds a tailer to those that readers ask.
Result<void> enrol(CounterStore& store, const std::string& tailer);
/// Those of every tailer that has ever run, by name.
Result<std::vector<Checkpoint>> readCheckpoints(CounterStore& store);

} // namespace penstock::counters
