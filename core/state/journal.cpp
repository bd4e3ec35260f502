#include "core/state/journal.h"

#include "core/state/columns.h"

namespace penstock {

Result<void> Journal::addEvent(std::string_view kind, const JsonObject& details) {
    return m_database.run("INSERT INTO events VALUES (NULL, ?, ?)", {kind, toText(details)});
}

Result<std::vector<Event>> Journal::eventsAfter(std::int64_t id, std::int64_t limit) {
    return selectAll<Event>(m_database, "SELECT id, kind, json FROM events WHERE id > ? ORDER BY id LIMIT ?",
                            {id, limit}, [](const SqliteRow& row) {
                                return Event{row.integer(0), std::string(row.text(1)),
                                             std::string(row.text(2))};
                            });
}

Result<std::int64_t> Journal::lastEventId() {
    return TRY(selectIntegers(m_database, "SELECT max(id) FROM events")).at(0);
}

Result<std::int64_t> Journal::trimEvents(std::int64_t kept, std::int64_t most) {
    const auto newestUnwanted = TRY(lastEventId()) - kept;
    return std::ssize(TRY(selectIntegers(m_database,
                                         "DELETE FROM events WHERE id IN (SELECT id FROM events WHERE id <= "
                                         "? ORDER BY id LIMIT ?) RETURNING id",
                                         {newestUnwanted, most})));
}

Result<void> Journal::addAudit(const Actor& actor, std::string_view action, const JsonObject& details) {
    const JsonObject entry = merged(
        {{"time", formatInstant(actor.now, cctz::utc_time_zone())}, {"who", actor.name}, {"action", action}},
        details);
    TRY(m_database.run("INSERT INTO audit VALUES (NULL, ?)", {toText(entry)}));
    return addEvent("audit", entry);
}

Result<std::vector<JsonObject>> Journal::audit(std::int64_t before, std::int64_t limit) {
    return selectAll<JsonObject>(m_database,
                                 "SELECT id, json FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?",
                                 {before, limit}, numberedObjectAt);
}

} // namespace penstock
