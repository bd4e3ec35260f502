#include "core/parsing/json_syntax.h"

#include "core/parsing/number_text.h"

#include <string>

namespace penstock {
namespace {

namespace ondemand = simdjson::ondemand;

bool isJsonNumber(std::string_view token) {
    const auto number = NumberText::scan(token);
    return number && !number->isPadded && token[number->isNegative ? 1 : 0] != '.';
}

simdjson::error_code checkObject(ondemand::value& value, int depth) {
    ondemand::object object;
    SIMDJSON_TRY(value.get_object().get(object));
    for (auto field : object) {
        ondemand::value child;
        SIMDJSON_TRY(field.unescaped_key().error());
        SIMDJSON_TRY(field.value().get(child));
        SIMDJSON_TRY(checkJsonValue(child, depth + 1));
    }
    return simdjson::SUCCESS;
}

simdjson::error_code checkArray(ondemand::value& value, int depth) {
    ondemand::array array;
    SIMDJSON_TRY(value.get_array().get(array));
    for (auto item : array) {
        ondemand::value child;
        SIMDJSON_TRY(item.get(child));
        SIMDJSON_TRY(checkJsonValue(child, depth + 1));
    }
    return simdjson::SUCCESS;
}

} // namespace

simdjson::error_code checkJsonValue(ondemand::value value, int depth) {
    if (depth > deepestJson) {
        return simdjson::DEPTH_ERROR;
    }
    auto type = ondemand::json_type::null;
    SIMDJSON_TRY(value.type().get(type));
    switch (type) {
    case ondemand::json_type::object:
        return checkObject(value, depth);
    case ondemand::json_type::array:
        return checkArray(value, depth);
    case ondemand::json_type::string:
        return value.get_string().error();
    case ondemand::json_type::number:
        return isJsonNumber(jsonToken(value)) ? simdjson::SUCCESS : simdjson::NUMBER_ERROR;
    default:
        const std::string_view word = jsonToken(value);
        return word == "true" || word == "false" || word == "null" ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
    }
}

std::string_view jsonToken(ondemand::value& value) {
    std::string_view token = value.raw_json_token();
    while (!token.empty() &&
           (token.back() == ' ' || token.back() == '\t' || token.back() == '\r' || token.back() == '\n')) {
        token.remove_suffix(1);
    }
    return token;
}

bool isAtEnd(ondemand::document& document) {
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS;
}

bool isJson(std::string_view text) {
    thread_local ondemand::parser parser;
    // A lone scalar is not a `value` to simdjson, but an array's item is.
    std::string wrapped;
    wrapped.reserve(text.size() + 2 + simdjson::SIMDJSON_PADDING);
    wrapped.append("[").append(text).append("]");
    ondemand::document document;
    ondemand::array array;
    if (parser.iterate(wrapped.data(), wrapped.size(), wrapped.capacity()).get(document) !=
            simdjson::SUCCESS ||
        document.get_array().get(array) != simdjson::SUCCESS) {
        return false;
    }
    int count = 0;
    for (auto item : array) {
        ondemand::value value;
        if (item.get(value) != simdjson::SUCCESS || checkJsonValue(value) != simdjson::SUCCESS) {
            return false;
        }
        ++count;
    }
    return count == 1 && isAtEnd(document);
}

} // namespace penstock
