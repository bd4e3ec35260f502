#pragma once

#include "core/model/json.h"
#include "core/model/time.h"

namespace penstock::counters {

/// What is remembered of one log. Positions are bytes, or in the intake log the numbers of requests.
struct LogRecord {
    enum class Kind {
        Named,   ///< A file that `logs` matches.
        Rotated, ///< One that goes by another name now.
        Gone,    ///< Remembered for a while, so that it is not counted again if it comes back.
        Intake,
        Export, ///< Archived events that are being counted again.
    };

    std::string id;
    Kind kind = Kind::Named;
    std::string path{};

    std::int64_t from = 0;    ///< Where the latest flush began.
    std::int64_t counted = 0; ///< Where it ended.
    std::int64_t seen = 0;    ///< How far it has ever been read, and so archived. Never less than `counted`.
    std::int64_t length = 0;  ///< At the last look.

    /// A file is known by hashes of its first bytes, and of the last ones before `seen`.
    std::string head{};
    std::string tail{};
    /// These only say where to look first, and when there is no need to.
    std::string inode{};
    std::int64_t diskBytes = 0;
    std::int64_t modified = 0; ///< In nanoseconds. For one that is gone, when it went.
};

constexpr auto namesOf(LogRecord::Kind /*tag*/) {
    return std::to_array<std::string_view>({"named", "rotated", "gone", "intake", "export"});
}

JsonArray toJson(const std::vector<LogRecord>& records);
/// Throws on a wrong shape.
std::vector<LogRecord> logRecordsFromJson(const Json& json);

/// The store's records, brought up to what the archive has seen. The store alone says what is counted.
std::vector<LogRecord> withArchived(std::vector<LogRecord> counted, const std::vector<LogRecord>& archived);

} // namespace penstock::counters
