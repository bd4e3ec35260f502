#include "core/model/setting.h"

#include "core/model/text.h"

#include <algorithm>

namespace penstock {

bool Setting::isBareInteger() const {
    const auto value = integer();
    return !quoted && value && std::to_string(*value) == text;
}

const Setting* Setting::find(std::string_view name) const {
    const auto found = std::ranges::find(children, name, &Setting::key);
    return isMap() && found != children.end() ? &*found : nullptr;
}

const Setting& Setting::operator[](std::string_view name) const {
    static const Setting absent;
    const Setting* found = find(name);
    return found != nullptr ? *found : absent;
}

void Setting::set(std::string_view name, Setting value) {
    kind = Kind::Map;
    value.key = name;
    if (const auto found = std::ranges::find(children, name, &Setting::key); found != children.end()) {
        *found = std::move(value);
    } else {
        children.push_back(std::move(value));
    }
}

std::vector<std::string> Setting::keys() const {
    std::vector<std::string> names(isMap() ? children.size() : 0);
    std::ranges::transform(std::span(children).first(names.size()), names.begin(), &Setting::key);
    return names;
}

std::vector<std::string> Setting::texts() const {
    if (isScalar()) {
        return {text};
    }
    std::vector<std::string> items(children.size());
    std::ranges::transform(children, items.begin(), &Setting::text);
    return items;
}

std::optional<std::int64_t> Setting::integer() const {
    return parseNumber(text);
}

std::optional<bool> Setting::boolean() const {
    const auto word = toLower(text);
    return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

std::optional<Duration> Setting::duration() const {
    const auto value = parseOffset(text);
    return value ? std::optional(*value) : std::nullopt;
}

} // namespace penstock
