#pragma once

#include "core/model/enum_names.h"
#include "core/model/json.h"

#include <algorithm>

namespace penstock {

// Entries that are left out of an object when they hold nothing. The readers throw on a wrong shape.

template <typename T>
void putIfSet(JsonObject& object, std::string_view key, const std::optional<T>& value) {
    if (value) {
        object[key] = *value;
    }
}

inline void putIfSet(JsonObject& object, std::string_view key, const std::string& text) {
    if (!text.empty()) {
        object[key] = text;
    }
}

template <typename T>
JsonArray toJsonArray(const std::vector<T>& items) {
    JsonArray array;
    for (const T& item : items) {
        array.push_back(toJson(item));
    }
    return array;
}

template <typename T>
void putIfAny(JsonObject& object, std::string_view key, const std::vector<T>& items) {
    if (!items.empty()) {
        object[key] = toJsonArray(items);
    }
}

template <typename T>
std::optional<T> numberAt(const Json& object, std::string_view key) {
    const auto* value = object.as_object().if_contains(key);
    return value != nullptr ? std::optional(value->to_number<T>()) : std::nullopt;
}

template <typename Read>
auto listAt(const Json& object, std::string_view key, Read read) {
    std::vector<std::invoke_result_t<Read, const Json&>> items;
    if (const auto* array = object.as_object().if_contains(key)) {
        std::ranges::transform(array->as_array(), std::back_inserter(items), read);
    }
    return items;
}

template <typename Enum>
Enum enumAt(const Json& object, std::string_view key) {
    return fromName<Enum>(object.at(key).as_string()).value();
}

} // namespace penstock
