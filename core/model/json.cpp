#include "core/model/json.h"

#include <QString>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include <cmath>

namespace penstock {
namespace {

// Boost.JSON 1.81 writes 0.5 as 5E-1, so containers are walked here to reach the numbers.
void append(const Json& json, std::string& out) {
    const char* separator = "";
    if (const auto* object = json.if_object()) {
        out += '{';
        for (const auto& [key, value] : *object) {
            out.append(std::exchange(separator, ",")).append(boost::json::serialize(key)).append(":");
            append(value, out);
        }
        out += '}';
    } else if (const auto* array = json.if_array()) {
        out += '[';
        for (const auto& value : *array) {
            out += std::exchange(separator, ",");
            append(value, out);
        }
        out += ']';
    } else if (const auto* number = json.if_double()) {
        out += std::isfinite(*number) ? fmt::to_string(*number) : "null";
    } else {
        out += boost::json::serialize(json);
    }
}

} // namespace

Result<Json> parseJson(std::string_view text) {
    constexpr std::size_t deepest = 256;
    boost::json::error_code error;
    Json json = boost::json::parse(text, error, {}, {.max_depth = deepest});
    if (error) {
        return fail("not valid JSON: {}", error.message());
    }
    return json;
}

std::string toText(const Json& json) {
    std::string text;
    append(json, text);
    return QString::fromStdString(text).toStdString();
}

Json toJson(const Setting& setting) {
    if (setting.isMap()) {
        JsonObject object;
        for (const auto& child : setting.children) {
            object.emplace(child.key, toJson(child));
        }
        return object;
    }
    if (setting.isList()) {
        JsonArray array;
        for (const auto& child : setting.children) {
            array.push_back(toJson(child));
        }
        return array;
    }
    if (setting.isBareInteger()) {
        return setting.integer().value_or(0);
    }
    return setting.isScalar() ? Json(setting.text) : Json();
}

Setting settingFromJson(const Json& json) {
    Setting setting;
    if (const auto* object = json.if_object()) {
        setting.kind = Setting::Kind::Map;
        for (const auto& [key, value] : *object) {
            setting.children.push_back(settingFromJson(value));
            setting.children.back().key = key;
        }
    } else if (const auto* array = json.if_array()) {
        setting.kind = Setting::Kind::List;
        for (const auto& value : *array) {
            setting.children.push_back(settingFromJson(value));
        }
    } else if (const auto* string = json.if_string()) {
        setting = Setting::scalar(std::string(*string));
    } else if (!json.is_null()) {
        setting.kind = Setting::Kind::Scalar;
        append(json, setting.text);
    }
    return setting;
}

} // namespace penstock
