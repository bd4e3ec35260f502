#include "app/api/routes.h"

namespace penstock::routes {
namespace {

// Whether events after this id were deleted, or it is from a state that has since been replaced.
Result<bool> isOutOfReach(std::int64_t after, std::span<const Event> following, Journal journal) {
    return following.empty() ? after > TRY(journal.lastEventId()) : following.front().id != after + 1;
}

Result<std::string> nextFrames(Journal journal, std::int64_t& after) {
    constexpr std::int64_t mostAtOnce = 500;
    const auto events = TRY(journal.eventsAfter(after, mostAtOnce));
    if (TRY(isOutOfReach(after, events, journal))) {
        after = events.empty() ? TRY(journal.lastEventId()) : events.front().id - 1;
        return fmt::format("id: {}\nevent: reset\ndata: {{}}\n\n", after);
    }
    std::string frames;
    for (const Event& event : events) {
        frames += fmt::format("id: {}\nevent: {}\ndata: {}\n\n", event.id, event.kind, event.json);
        after = event.id;
    }
    return frames;
}

Answer pageOfEvents(const Call& call, std::int64_t after) {
    const auto events = TRY(call.state.journal().eventsAfter(after, TRY(call.limit())));
    if (TRY(isOutOfReach(after, events, call.state.journal()))) {
        return errorResponse(
            {Error::Kind::Failed, fmt::format("the events after {} are no longer kept", after)}, 410);
    }
    std::vector<std::string> items;
    for (const Event& event : events) {
        items.push_back(
            fmt::format(R"({{"id":{},"kind":"{}","data":{}}})", event.id, event.kind, event.json));
    }
    return HttpResponse{200, fmt::format("{{\"items\":[{}],\"next\":{}}}\n", join(items, ","),
                                         events.empty() ? after : events.back().id)};
}

} // namespace

Answer listEvents(const Call& call) {
    std::int64_t after = TRY(call.number("after", TRY(call.state.journal().lastEventId())));
    if (const std::string resumed = call.request.header("last-event-id"); !resumed.empty()) {
        after = parseNumber(resumed).value_or(INT64_MAX);
    }
    if (call.query("format") == "json") {
        return pageOfEvents(call, after);
    }
    const auto stream = [journal = call.state.journal(), isAllowed = call.isStillAllowed,
                         after](bool isQuiet) mutable -> std::optional<std::string> {
        const auto frames = nextFrames(journal, after);
        if (!frames || ((isQuiet || !frames->empty()) && !isAllowed())) {
            return std::nullopt;
        }
        return frames->empty() && isQuiet ? ":\n\n" : *frames;
    };
    // The id lets a client that loses the stream before its first event resume from here.
    return HttpResponse{200, fmt::format("retry: 1000\nid: {}\n\n", after), "text/event-stream", stream};
}

Answer listAudit(const Call& call) {
    const auto limit = TRY(call.limit());
    const auto entries = TRY(call.state.journal().audit(TRY(call.number("before", INT64_MAX)), limit));
    return page(JsonArray(entries.begin(), entries.end()), limit, "id");
}

} // namespace penstock::routes
