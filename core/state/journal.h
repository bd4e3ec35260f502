#pragma once

#include "core/io/sqlite.h"
#include "core/model/json.h"
#include "core/model/time.h"

namespace penstock {

/// Something that happened, stored in the same commit as the change that it tells of.
struct Event {
    std::int64_t id = 0;
    std::string kind;

    std::string json;
};

/// Who does something, and when.
struct Actor {
    std::string name;
    Instant now;
};

/// The events that clients follow, and the audit log of what operators did.
class Journal {
public:
    explicit Journal(Sqlite& database) : m_database(database) {}

    Result<void> addEvent(std::string_view kind, const JsonObject& details);
    /// Oldest first.
    Result<std::vector<Event>> eventsAfter(std::int64_t id, std::int64_t limit);
    /// 0 before the first.
    Result<std::int64_t> lastEventId();
    /// Deletes some of the events before the newest `kept`, which is at least 1. Gives how many.
    Result<std::int64_t> trimEvents(std::int64_t kept, std::int64_t most);

    /// It is also an event.
    Result<void> addAudit(const Actor& actor, std::string_view action, const JsonObject& details);
    /// Newest first, each with its `id`.
    Result<std::vector<JsonObject>> audit(std::int64_t before, std::int64_t limit);

private:
    Sqlite& m_database;
};

} // namespace penstock
