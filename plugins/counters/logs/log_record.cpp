#include "plugins/counters/logs/log_record.h"

#include "core/model/json_fields.h"

#include <map>

namespace penstock::counters {

JsonArray toJson(const std::vector<LogRecord>& records) {
    JsonArray list;
    for (const LogRecord& log : records) {
        list.push_back(JsonArray{log.id, nameOf(log.kind), log.path, log.from, log.counted, log.seen,
                                 log.length, log.head, log.tail, log.inode, log.diskBytes, log.modified});
    }
    return list;
}

std::vector<LogRecord> logRecordsFromJson(const Json& json) {
    std::vector<LogRecord> records;
    for (const Json& log : json.as_array()) {
        const auto text = [&](std::size_t at) { return std::string(log.at(at).as_string()); };
        const auto number = [&](std::size_t at) { return log.at(at).as_int64(); };
        records.push_back({text(0), fromName<LogRecord::Kind>(text(1)).value(), text(2), number(3), number(4),
                           number(5), number(6), text(7), text(8), text(9), number(10), number(11)});
    }
    return records;
}

std::vector<LogRecord> withArchived(std::vector<LogRecord> counted, const std::vector<LogRecord>& archived) {
    std::map<std::string, std::size_t> places;
    for (std::size_t place = 0; place < counted.size(); ++place) {
        places[counted[place].id] = place;
    }
    for (LogRecord log : archived) {
        const auto known = places.find(log.id);
        const bool isKnown = known != places.end();
        log.from = isKnown ? counted[known->second].from : 0;
        log.counted = isKnown ? counted[known->second].counted : 0;
        if (!isKnown && log.kind != LogRecord::Kind::Export) {
            counted.push_back(std::move(log));
        } else if (isKnown && log.seen > counted[known->second].seen) {
            counted[known->second] = std::move(log);
        }
    }
    return counted;
}

} // namespace penstock::counters
