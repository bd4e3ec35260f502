#pragma once

#include "core/model/text.h"

#include <algorithm>
#include <array>

namespace penstock {

// An enum that users see has a function `namesOf(Enum)` beside it: its names, in the order of its values.

template <typename Enum>
constexpr std::string_view nameOf(Enum value) {
    return namesOf(value).at(static_cast<std::size_t>(value));
}

template <typename Enum>
std::optional<Enum> fromName(std::string_view name) {
    constexpr auto names = namesOf(Enum{});
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

template <typename Enum>
std::vector<std::string> allNames() {
    constexpr auto names = namesOf(Enum{});
    return {names.begin(), names.end()};
}

} // namespace penstock
