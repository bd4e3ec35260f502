#include "core/project/reading/schema.h"

#include "core/model/json.h"
#include "core/model/text.h"
#include "resources/resources.h"

#include <set>

namespace penstock {
namespace {

bool hasType(const Setting& value, std::string_view type) {
    if (type == "object" || type == "array") {
        return !value || (type == "object" ? value.isMap() : value.isList());
    }
    if (type == "integer" || type == "boolean") {
        return type == "integer" ? value.integer().has_value() : value.boolean().has_value();
    }
    return type == "null" ? !value : value.isScalar();
}

bool hasShape(const Setting& value, const Setting& schema) {
    const auto types = schema["type"].texts();
    return types.empty() ||
           std::ranges::any_of(types, [&](const auto& type) { return hasType(value, type); });
}

std::string describeShapes(std::span<const Setting> schemas) {
    static const std::map<std::string, std::string> words{
        {"object", "a map of settings"}, {"array", "a list"},          {"integer", "a whole number"},
        {"boolean", "true or false"},    {"string", "a single value"}, {"null", "nothing"}};
    std::vector<std::string> shapes;
    for (const Setting& schema : schemas) {
        for (const auto& type : schema["type"].texts()) {
            shapes.push_back(words.contains(type) ? words.at(type) : type);
        }
    }
    return join(shapes, " or ");
}

} // namespace

Setting builtInSchema(std::string_view name) {
    return settingFromJson(parseJson(resource(fmt::format("schemas/{}.schema.json", name))).value());
}

void SchemaChecker::check(const Setting& value, const Setting& schema, const std::string& name) {
    if (m_problems.isFull()) {
        return;
    }
    if (const std::string& reference = schema["$ref"].text; !reference.empty()) {
        check(value, m_document["$defs"][reference.substr(reference.rfind('/') + 1)], name);
        return;
    }
    const auto choices = schema["anyOf"] ? std::span(schema["anyOf"].children) : std::span(&schema, 1);
    const auto choice =
        std::ranges::find_if(choices, [&](const Setting& one) { return hasShape(value, one); });
    if (choice == choices.end() || (!value && schema["anyOf"])) {
        // A secret typed in place gets its own message, which does not repeat it.
        if (schema["format"].text != "secret" || checkFormat(value, schema, name)) {
            const std::string found =
                value.isScalar() && !schema["writeOnly"] ? ", not " + excerpt(value.text) : "";
            report(value, name,
                   fmt::format("{} {}{}", value ? "must be" : "needs", describeShapes(choices), found));
        }
        return;
    }
    const auto before = m_problems.count();
    if (value.isScalar()) {
        checkScalar(value, *choice, name);
    } else if (!value.isList()) {
        checkMap(value, *choice, name);
    }
    if (value.isList() || !value) {
        checkList(value, *choice, name);
    }
    if (m_problems.count() == before) {
        checkFormat(value, *choice, name);
    }
}

void SchemaChecker::checkScalar(const Setting& value, const Setting& schema, const std::string& name) {
    const auto allowed = schema["enum"].texts();
    if (!allowed.empty() && std::ranges::find(allowed, value.text) == allowed.end()) {
        report(value, name,
               fmt::format("cannot be {}{}", excerpt(value.text), suggestion(value.text, allowed)));
    }
    if (schema["minimum"] && value.integer() < schema["minimum"].integer()) {
        report(value, name, fmt::format("must be at least {}, not {}", schema["minimum"].text, value.text));
    }
    if (schema["maximum"] && value.integer() > schema["maximum"].integer()) {
        report(value, name, fmt::format("must be at most {}, not {}", schema["maximum"].text, value.text));
    }
    if (std::ssize(value.text) < schema["minLength"].integer()) {
        report(value, name, value.text.empty() ? "cannot be empty" : "is too short");
    }
}

void SchemaChecker::checkList(const Setting& value, const Setting& schema, const std::string& name) {
    if (std::ssize(value.children) < schema["minItems"].integer()) {
        report(value, name, "needs at least " + counted(schema["minItems"].integer().value_or(0), "item"));
    }
    if (const auto most = schema["maxItems"].integer(); most && std::ssize(value.children) > *most) {
        report(value, name, "takes at most " + counted(*most, "item"));
    }
    std::set<std::string_view> seen;
    for (const Setting& item : value.children) {
        check(item, schema["items"], name);
        if (schema["uniqueItems"].boolean() == true && !seen.insert(item.text).second) {
            report(item, name, fmt::format("lists {} twice", excerpt(item.text)));
        }
    }
}

void SchemaChecker::checkMap(const Setting& value, const Setting& schema, const std::string& name) {
    const Setting& properties = schema["properties"];
    const Setting& others = schema["additionalProperties"];
    std::vector<std::string> suggested;
    for (const Setting& entry : value.children) {
        // Without a space after its colon, a key runs on into its value.
        const std::string shown = schema["writeOnly"] && entry.key.contains(':')
                                      ? entry.key.substr(0, entry.key.find(':') + 1)
                                      : entry.key;
        const std::string entryName = printable(name.empty() ? shown : fmt::format("{}.{}", name, shown));
        Setting keyAsValue = Setting::scalar(shown);
        keyAsValue.line = entry.line;
        checkFormat(keyAsValue, schema["propertyNames"], name);
        if (const Setting* known = properties.find(entry.key)) {
            check(entry, *known, entryName);
        } else if (others.isMap()) {
            check(entry, others, entryName);
        } else if (const auto colon = entry.key.find(':');
                   others.boolean() == false && colon != std::string::npos) {
            const std::string key = entry.key.substr(0, colon);
            suggested.push_back(suggestion(key, std::span(&key, 1)));
            report(entry, name, fmt::format("put a space after the colon that follows {}", excerpt(key)));
        } else if (others.boolean() == false) {
            suggested.push_back(suggestion(entry.key, properties.keys()));
            report(entry, name, fmt::format("unknown key {}{}", excerpt(entry.key), suggested.back()));
        }
    }
    for (const auto& required : schema["required"].texts()) {
        // A misspelt key is one mistake, not two.
        const auto asSuggested = suggestion(required, std::span(&required, 1));
        if (value.find(required) == nullptr && std::ranges::find(suggested, asSuggested) == suggested.end()) {
            report(value, name, fmt::format("`{}` is missing", required));
        }
    }
    if (std::ssize(value.children) < schema["minProperties"].integer()) {
        report(value, name, "cannot be empty");
    }
    if (const auto most = schema["maxProperties"].integer();
        most && std::ssize(value.children) > *most && suggested.empty()) {
        report(
            value, name,
            fmt::format("takes {} in each item, not {}", counted(*most, "key"), join(value.keys(), " and ")));
    }
}

bool SchemaChecker::checkFormat(const Setting& value, const Setting& schema, const std::string& name) {
    const auto result = schema["format"] ? m_checkFormat(schema["format"].text, value) : Result<void>();
    if (!result) {
        report(value, name, result.error().message);
    }
    return result.has_value();
}

void SchemaChecker::report(const Setting& value, const std::string& name, std::string_view message) {
    m_problems.add(value.line, name.empty() ? std::string(message) : fmt::format("{}: {}", name, message));
}

} // namespace penstock
