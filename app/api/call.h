#pragma once

#include "core/model/text.h"
#include "core/net/http.h"
#include "scheduler/scheduler.h"

namespace penstock {

class CounterDesk;
class ServingDesk;

/// One request to the control API that has passed its checks, with all that a route may use.
struct Call {
    Project& project;
    State& state;
    Scheduler& scheduler;
    ServingDesk* serving; ///< These two are null without a daemon.
    CounterDesk* counters;
    const HttpRequest& request;
    HttpFields names; ///< What stands for each `{name}` in the route's path.
    Setting body;     ///< It has passed the route's schema.
    Actor actor;
    Role role;
    /// For an endless response: whether the caller's token still holds.
    std::function<bool()> isStillAllowed;

    /// A parameter of the query, or nothing.
    std::string query(std::string_view name) const;
    /// A parameter of the path or the query, as a whole number that is not negative.
    Result<std::int64_t> number(std::string_view name, std::int64_t fallback = 0) const;
    /// How many items a page should have.
    Result<std::int64_t> limit() const;
};

template <typename Desk>
Result<Desk*> onlyInDaemon(Desk* desk) {
    return desk != nullptr ? Result<Desk*>(desk) : fail(Error::Kind::Unreachable, "this needs a daemon");
}

HttpResponse reply(const Json& json, int status = 200);

/// `{"items": …, "next": …}`. After a full page, `next` is the last item's `key`; after the last page it is
/// null.
HttpResponse page(JsonArray items, std::int64_t limit, std::string_view key);

template <typename Enum>
Result<Enum> choice(std::string_view what, std::string_view name) {
    const auto value = fromName<Enum>(name);
    return value ? Result<Enum>(*value)
                 : invalid("{} cannot be {}{}", what, excerpt(name), suggestion(name, allNames<Enum>()));
}

/// From a body's `date`, `params`, `allow` and `full`.
Result<RunRequest> runRequestOf(const Setting& body);

JsonArray toJson(std::span<const Problem> problems);

} // namespace penstock
