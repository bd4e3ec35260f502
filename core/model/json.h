#pragma once

#include "core/model/result.h"
#include "core/model/setting.h"

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <boost/json/value.hpp>

// JSON for files, the state and output. It is not part of the plugin API, which holds no Boost type.
namespace penstock {

using Json = boost::json::value;
using JsonArray = boost::json::array;
using JsonObject = boost::json::object;

Result<Json> parseJson(std::string_view text);
/// One line. Fractions are in their shortest plain form, and bytes that are not UTF-8 become U+FFFD.
std::string toText(const Json& json);

inline std::string stringAt(const Json& object, std::string_view key) {
    return std::string(object.at(key).as_string());
}

/// An entry's text, or nothing if it is missing or no string.
inline std::string stringOrEmpty(const Json& object, std::string_view key) {
    const Json* value = object.is_object() ? object.get_object().if_contains(key) : nullptr;
    return value != nullptr && value->is_string() ? std::string(value->get_string()) : "";
}

/// `object`, with the entries of `more` that it lacks.
inline JsonObject merged(JsonObject object, const JsonObject& more) {
    object.insert(more.begin(), more.end());
    return object;
}

/// Parses `text` and hands it to `read`, which may use Boost.JSON's throwing accessors.
template <typename Read>
auto readJson(std::string_view text, Read read) -> Result<std::invoke_result_t<Read, const Json&>> {
    const Json json = TRY(parseJson(text));
    try {
        return read(json);
    } catch (const std::exception& exception) {
        return fail("unexpected JSON: {}", exception.what());
    }
}

Json toJson(const Setting& setting);
Setting settingFromJson(const Json& json);

} // namespace penstock
