#pragma once

#include "core/io/sqlite.h"
#include "core/model/time.h"

namespace penstock::counters {

/// The events that were posted to this host and have yet to be counted, in a SQLite file that any number of
/// processes may share. Each request has a number, greater than all before it. For one thread at a time.
class IntakeLog {
public:
    struct Request {
        std::string lines;          ///< JSON Lines, each with its break.
        std::string idempotencyKey; ///< Empty for none.
    };
    enum class Outcome { Appended, Repeated, KeyIsTaken };

    struct Extent {
        std::int64_t trimmed = 0; ///< No request up to this one is there any more.
        std::int64_t last = 0;
    };

    static Path fileIn(const Path& folder) { return folder / "intake.db"; }
    static Result<IntakeLog> open(const Path& folder);

    /// All or none, and on disk when it returns. A key is remembered for a day.
    Result<std::vector<Outcome>> append(std::span<const Request> requests, Instant now);

    Result<Extent> extent();
    Result<std::int64_t> bytesAfter(std::int64_t number);
    /// Appends the lines of some of the requests after `after` and up to `end`, and says how far that is.
    Result<std::int64_t> read(std::int64_t after, std::int64_t end, std::string& lines);
    /// Removes the requests up to `number` that came before `before`.
    Result<void> trim(std::int64_t number, Instant before);

private:
    explicit IntakeLog(Sqlite database) : m_database(std::move(database)) {}

    Sqlite m_database;
};

} // namespace penstock::counters
