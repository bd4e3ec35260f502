#include "plugins/counters/serving/posted_events.h"

#include "core/model/text.h"
#include "core/parsing/json_syntax.h"
#include "plugins/counters/events/event_parser.h"
#include "plugins/counters/logs/chunk.h"

#include <algorithm>

namespace penstock::counters {
namespace {

// In JSON that is valid, a line break can only be space.
void appendAsLine(std::string& lines, std::string_view json) {
    std::ranges::replace_copy(trimmed(json), std::back_inserter(lines), '\n', ' ');
    lines += '\n';
}

Result<std::string> linesOfArray(std::string_view body) try {
    simdjson::ondemand::parser parser;
    const simdjson::padded_string padded(body);
    simdjson::ondemand::document document = parser.iterate(padded);
    std::string lines;
    for (simdjson::ondemand::value item : document.get_array()) {
        appendAsLine(lines, simdjson::to_json_string(item).value());
    }
    return isAtEnd(document) ? Result<std::string>(std::move(lines))
                             : invalid("there is more text after the array");
} catch (const simdjson::simdjson_error& error) {
    return invalid("the body is not valid JSON: {}", error.what());
}

} // namespace

Result<std::string> postedLines(std::string_view body, const CounterSettings& settings, Instant now) {
    body = trimmed(withoutByteOrderMark(body));
    std::string lines;
    if (body.empty()) {
        return invalid("the body is empty; send an event, an array of them, or JSON Lines");
    }
    if (body.starts_with('[')) {
        lines = TRY(linesOfArray(body));
    } else if (isJson(body)) {
        appendAsLine(lines, body);
    } else {
        lines.append(body).push_back('\n');
    }
    const std::size_t size = lines.size();
    lines.append(chunkPadding, ' ');
    EventParser parser(settings);
    std::string events;
    std::int64_t number = 0;
    for (const std::string_view line : split(std::string_view(lines).substr(0, size), '\n')) {
        ++number;
        const auto event = line.size() >= longestLine ? invalid("it is longer than 1 MiB")
                           : trimmed(line).empty() || trimmed(line).starts_with('{')
                               ? parser.parse(line, now + furthestAhead)
                               : invalid("it is not a JSON object");
        if (!event) {
            return invalid("event {}: {}; none was taken", number, event.error().message);
        }
        if (*event != nullptr) {
            events.append(parser.json()).push_back('\n');
        }
    }
    return events;
}

} // namespace penstock::counters
