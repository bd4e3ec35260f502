#include "core/model/alert.h"

#include <algorithm>
#include <fnmatch.h>
#include <ranges>

namespace penstock {

Alert Alert::of(AlertKind kind, Labels labels, std::string summary) {
    using enum AlertKind;
    const bool isCritical =
        std::ranges::contains(std::array{TaskFailed, QualityFailed, DeadlineMissed, ProbeFailed, ServiceDown,
                                         RowsLost, StoreUnreachable, EventsLost},
                              kind);
    labels["alertname"] = nameOf(kind);
    labels.try_emplace("severity", isCritical ? "critical" : "warning");
    return {.labels = std::move(labels), .summary = std::move(summary)};
}

std::string Alert::label(std::string_view name) const {
    const auto found = labels.find(name);
    return found != labels.end() ? found->second : "";
}

std::string Alert::identity() const {
    std::string text;
    // Identities are stored, and those from before a label existed must still match.
    constexpr std::ptrdiff_t alwaysThere = 7;
    for (const auto [index, name] : std::views::enumerate(identityLabels)) {
        text += index < alwaysThere || labels.contains(name) ? label(name) + "\x1f" : "";
    }
    return text;
}

Matchers matchersOf(const Setting& map) {
    Matchers matchers;
    for (const Setting& entry : map.children) {
        matchers[entry.key] = entry.texts();
    }
    return matchers;
}

bool matches(const Matchers& matchers, const Labels& labels) {
    return std::ranges::all_of(matchers, [&](const auto& matcher) {
        const auto found = labels.find(matcher.first);
        return std::ranges::any_of(matcher.second, [&](const std::string& pattern) {
            // A bracket is part of the name of a for_each item.
            return ::fnmatch(replaceAll(replaceAll(pattern, "\\", "\\\\"), "[", "\\[").c_str(),
                             found != labels.end() ? found->second.c_str() : "", 0) == 0;
        });
    });
}

} // namespace penstock
