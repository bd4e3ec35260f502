#pragma once

#include "core/io/sqlite.h"
#include "core/model/alert.h"

namespace penstock {

/// What a channel was last told of an alert.
struct Notice {
    Instant time;
    int revision = 0;
    Occasion occasion = Occasion::New;
    std::string incident;
    std::int64_t message = 0;
};
/// By channel.
using Notices = std::map<std::string, Notice>;

/// A slot whose deadline is neither met nor missed yet.
struct Promise {
    std::string pipeline;
    std::string task; ///< Empty for the whole pipeline.
    RunStamp stamp;
    RunId run = 0; ///< 0 while it has none.
};

/// Alerts and what goes with them.
class AlertStore {
public:
    explicit AlertStore(Sqlite& database) : m_database(database) {}

    /// The last event that alerts were raised or resolved for.
    Result<std::int64_t> cursor();
    Result<void> moveCursor(std::int64_t event);

    /// Gives a new one its number.
    Result<void> save(Alert& alert);
    Result<Alert> find(std::int64_t id);
    /// Newest first.
    Result<std::vector<Alert>> list(bool onlyFiring, std::int64_t before = INT64_MAX,
                                    std::int64_t limit = INT64_MAX);
    /// Without those that another explains.
    Result<std::int64_t> firingCount();
    Result<std::optional<Alert>> firingLike(const Alert& alert);
    Result<std::vector<Alert>> endedLike(const Alert& alert, Instant since);
    /// Without a `task`, those of the pipeline and all its tasks.
    Result<std::vector<Alert>> firingFor(std::string_view pipeline, std::optional<std::string_view> task);
    Result<std::vector<Alert>> firingBecauseOf(std::int64_t cause);

    /// Those that fire, and those whose end some channel may still have to be told of. Oldest first.
    Result<std::vector<Alert>> unsettled();
    Result<void> settle(std::int64_t id);
    Result<Notices> notices(std::int64_t alert);
    Result<void> saveNotice(std::int64_t alert, std::string_view channel, const Notice& notice);

    /// Gives a new one its number.
    Result<void> save(Silence& silence);
    /// Those that end after `time`, newest first.
    Result<std::vector<Silence>> silences(Instant time, std::int64_t before = INT64_MAX,
                                          std::int64_t limit = INT64_MAX);

    /// One that is there already only gains its run.
    Result<void> add(const Promise& promise);
    Result<void> remove(const Promise& promise);
    Result<std::vector<Promise>> promises();
    Result<std::vector<Promise>> promises(std::string_view pipeline, std::string_view task);

    /// Deletes silences, and some of the alerts, that ended before `time`. Gives how many alerts.
    Result<std::int64_t> dropBefore(Instant time, std::int64_t most);

private:
    Result<std::vector<Alert>> select(std::string_view clauses, Sqlite::Values values);

    Sqlite& m_database;
};

} // namespace penstock
