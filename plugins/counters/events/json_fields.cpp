#include "plugins/counters/events/json_fields.h"

#include "core/model/text.h"
#include "core/parsing/json_syntax.h"

#include <algorithm>

namespace penstock::counters {

namespace ondemand = simdjson::ondemand;

namespace {

// Names are so short that this is faster than calling memcmp.
bool isNamed(std::string_view name, std::string_view prefix, std::string_view key) {
    return name.size() == prefix.size() + key.size() &&
           std::ranges::mismatch(key, name.substr(prefix.size())).in1 == key.end() &&
           (prefix.empty() || name.starts_with(prefix));
}

} // namespace

Result<void> JsonFields::read(std::string_view line, Fields& fields) {
    ondemand::document document;
    ondemand::object object;
    auto error =
        m_parser.iterate(line.data(), line.size(), line.size() + simdjson::SIMDJSON_PADDING).get(document);
    error = error != simdjson::SUCCESS ? error : document.get_object().get(object);
    error = error != simdjson::SUCCESS ? error : readObject(object, "", fields);
    if (error == simdjson::SUCCESS && isAtEnd(document)) [[likely]] {
        return {};
    }
    if (!m_misfit.empty()) {
        return invalid("its field {} is neither text nor a number", excerpt(std::exchange(m_misfit, {})));
    }
    return error == simdjson::UTF8_ERROR ? invalid("it is not UTF-8")
                                         : invalid("it is not one valid JSON object");
}

simdjson::error_code JsonFields::readObject(ondemand::object object, std::string_view prefix,
                                            Fields& fields) {
    for (auto field : object) {
        std::string_view key;
        ondemand::value value;
        auto type = ondemand::json_type::null;
        SIMDJSON_TRY(field.unescaped_key().get(key));
        SIMDJSON_TRY(field.value().get(value));
        SIMDJSON_TRY(value.type().get(type));
        const auto wanted = std::ranges::find_if(
            fields.names, [&](std::string_view name) { return isNamed(name, prefix, key); });
        if (wanted == fields.names.end()) {
            SIMDJSON_TRY(type == ondemand::json_type::object
                             ? readNested(value, fmt::format("{}{}.", prefix, key), fields)
                             : checkJsonValue(value));
            continue;
        }
        std::string_view& text = fields.values[wanted - fields.names.begin()];
        if (type == ondemand::json_type::string) {
            SIMDJSON_TRY(value.get_string().get(text));
        } else if (type == ondemand::json_type::object || type == ondemand::json_type::array) {
            m_misfit = *wanted;
            return simdjson::INCORRECT_TYPE;
        } else {
            text = type == ondemand::json_type::null ? "" : jsonToken(value);
            SIMDJSON_TRY(checkJsonValue(value));
        }
    }
    return simdjson::SUCCESS;
}

simdjson::error_code JsonFields::readNested(ondemand::value value, std::string name, Fields& fields) {
    if (std::ranges::none_of(fields.names,
                             [&](const std::string& wanted) { return wanted.starts_with(name); })) {
        return checkJsonValue(value);
    }
    ondemand::object object;
    SIMDJSON_TRY(value.get_object().get(object));
    return readObject(object, name, fields);
}

} // namespace penstock::counters
