#pragma once

#include "plugins/counters/counter_settings.h"

namespace penstock::counters {

/// A request's body as JSON Lines, each with its break. The body is an object, an array of them, or such
/// lines. If any is not an event that the counter would take, the error says which.
Result<std::string> postedLines(std::string_view body, const CounterSettings& settings, Instant now);

} // namespace penstock::counters
