#pragma once

#include "core/io/sqlite.h"
#include "core/model/run.h"

namespace penstock {

/// A task with a check.
struct CheckName {
    std::string pipeline;
    std::string task;
};

struct StoredCheck {
    std::int64_t id = 0;
    CheckName name;
};

struct StoredDay {
    std::int64_t id = 0;
    Date date;
    RunId run = 0;
    DayMark mark = DayMark::None;
    std::string reason;
    CheckDay day; ///< Without its readings.
};

/// What checks measured, by date.
class QualityStore {
public:
    explicit QualityStore(Sqlite& database) : m_database(database) {}

    /// In place of what that date had, but for its mark. A check that measured nothing replaces nothing.
    Result<void> save(const RunContext& run, const std::string& task, const CheckDay& day, Instant now);
    /// A level keeps the values that the date has now.
    Result<void> mark(const StoredDay& day, DayMark mark, std::string_view reason);

    /// By number. An empty `pipeline` does not filter.
    Result<std::vector<StoredCheck>> checks(std::string_view pipeline, std::int64_t after,
                                            std::int64_t limit);
    /// Newest first.
    Result<std::vector<StoredDay>> days(const CheckName& check, std::optional<Date> before,
                                        std::int64_t limit);
    /// Those of one group, or with no `group` of them all. The empty name is that of all the rows.
    Result<std::vector<Reading>> readings(const StoredDay& day, std::optional<std::string_view> group);
    /// The values that were accepted on that date, each with only its metric and group.
    Result<std::vector<Reading>> levels(const StoredDay& day);
    /// The first readings of groups that did not pass.
    Result<std::vector<Reading>> troubledGroups(const StoredDay& day, std::int64_t limit);
    /// A metric's good values and levels before `date`, and a level on it, by group and oldest first. It goes
    /// back until it has seen `goodDays` dates that were good throughout, or 400 dates.
    Result<std::map<std::string, std::vector<PastValue>>>
    past(const CheckName& check, Date date, std::string_view grouping, std::string_view metric, int goodDays);

    /// Deletes some of the dates that were measured before `time`. Gives how many.
    Result<std::int64_t> dropBefore(Instant time, std::int64_t most);

private:
    Sqlite& m_database;
};

} // namespace penstock
