#include "core/project/editor_schemas.h"

#include "core/model/text.h"
#include "core/project/reading/schema.h"

#include <set>

namespace penstock {
namespace {

// Validation goes by a scalar's text, so `7` is a fine string, and "7" a fine number.
void describeTypes(const Setting& schema, JsonObject& standard) {
    const bool mayBeEmpty = schema["required"].children.empty() && schema["minItems"].integer() <= 0 &&
                            schema["minProperties"].integer() <= 0 && schema["format"].text != "secret";
    std::set<std::string> types;
    std::vector<std::string> patterns;
    bool takesAnyText = false;
    for (const std::string& type : schema["type"].texts()) {
        if (type == "object" || type == "array" || type == "null") {
            types.insert({type, mayBeEmpty ? "null" : type});
        } else if (type == "integer" || type == "boolean") {
            types.insert({type, "string"});
            patterns.emplace_back(type == "integer" ? "-?[0-9]+" : "[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]");
        } else {
            types.insert({"string", "number", "boolean"});
            takesAnyText = true;
        }
    }
    if (!types.empty()) {
        standard["type"] = JsonArray(types.begin(), types.end());
    }
    if (!patterns.empty() && !takesAnyText) {
        standard["pattern"] = fmt::format("^({})$", join(patterns, "|"));
    }
}

JsonArray spellingsOf(const std::vector<std::string>& choices) {
    JsonArray spellings(choices.begin(), choices.end());
    for (const std::string& choice : choices) {
        if (const auto bare = parseJson(choice); bare && (bare->is_number() || bare->is_bool())) {
            spellings.push_back(*bare);
        }
    }
    return spellings;
}

void describeValues(const Setting& schema, JsonObject& standard) {
    for (const char* key : {"minimum", "maximum", "minItems", "maxItems", "minProperties", "maxProperties"}) {
        if (const auto bound = schema[key].integer()) {
            standard[key] = *bound;
        }
    }
    // Validation counts bytes.
    if (schema["minLength"].integer() > 0) {
        standard["minLength"] = 1;
    }
    if (schema["enum"]) {
        standard["enum"] = spellingsOf(schema["enum"].texts());
    }
    if (schema["format"].text == "secret") {
        standard = merged(std::move(standard), parseJson(R"({
            "description": "A secret: {env: NAME} or {file: PATH}",
            "properties": {"env": {}, "file": {}},
            "additionalProperties": false, "minProperties": 1, "maxProperties": 1})")
                                                   ->as_object());
    }
}

/// Gathers documents, each with `$defs` of its own, into one schema.
class Translation {
public:
    /// Its definitions are told from those of other documents by `scope`.
    JsonObject ofDocument(const Setting& document, std::string scope) {
        m_scope = std::move(scope);
        for (const Setting& definition : document["$defs"].children) {
            m_definitions[m_scope + definition.key] = of(definition);
        }
        return of(document);
    }

    JsonObject& definition(std::string_view name) { return m_definitions.at(name).as_object(); }

    JsonObject finish(const JsonObject& root) const {
        return merged(
            {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"definitions", m_definitions}}, root);
    }

private:
    // `uniqueItems` is left out, since 7 and 007 differ only to validation, and `format`, since editors have
    // their own ideas of a date or a duration.
    JsonObject of(const Setting& schema) const {
        if (const std::string& reference = schema["$ref"].text; !reference.empty()) {
            return {{"$ref", "#/definitions/" + m_scope + reference.substr(reference.rfind('/') + 1)}};
        }
        JsonObject standard;
        for (const char* key : {"title", "description"}) {
            if (schema[key]) {
                standard[key] = schema[key].text;
            }
        }
        if (schema["anyOf"]) {
            JsonArray& choices = standard["anyOf"].emplace_array();
            for (const Setting& choice : schema["anyOf"].children) {
                choices.push_back(of(choice));
            }
            return standard;
        }
        describeTypes(schema, standard);
        describeValues(schema, standard);
        describeParts(schema, standard);
        return standard;
    }

    void describeParts(const Setting& schema, JsonObject& standard) const {
        if (schema["items"]) {
            standard["items"] = of(schema["items"]);
        }
        if (schema["properties"]) {
            JsonObject& properties = standard["properties"].emplace_object();
            for (const Setting& property : schema["properties"].children) {
                properties[property.key] = of(property);
            }
        }
        if (const Setting& others = schema["additionalProperties"]) {
            standard["additionalProperties"] =
                others.isMap() ? Json(of(others)) : Json(others.boolean() != false);
        }
        if (schema["required"]) {
            standard["required"] = toJson(schema["required"]);
        }
    }

    std::string m_scope;
    JsonObject m_definitions;
};

// A connector's schema is of the settings less their `type`.
Setting withTypeKey(Setting schema, const Setting& document) {
    if (const std::string& reference = schema["$ref"].text; !reference.empty()) {
        return withTypeKey(document["$defs"][reference.substr(reference.rfind('/') + 1)], document);
    }
    if (Setting choices = schema["anyOf"]) {
        for (Setting& choice : choices.children) {
            choice = withTypeKey(std::move(choice), document);
        }
        schema.set("anyOf", std::move(choices));
    }
    Setting properties = schema["properties"];
    properties.set("type", {});
    schema.set("properties", std::move(properties));
    if (const auto most = schema["maxProperties"].integer()) {
        schema.set("maxProperties", Setting::scalar(std::to_string(*most + 1)));
    }
    schema.set("$defs", document["$defs"]);
    return schema;
}

JsonObject& objectAt(JsonObject& schema, std::string_view key) {
    return schema.at(key).as_object();
}

JsonObject projectSchema(const Extensions& extensions) {
    Translation translation;
    JsonObject root = translation.ofDocument(builtInSchema("project"), "");
    JsonArray byType;
    for (const auto& [name, type] : extensions.connectionTypes) {
        const JsonObject isOfType{{"required", JsonArray{"type"}},
                                  {"properties", JsonObject{{"type", JsonObject{{"const", name}}}}}};
        byType.push_back(JsonObject{{"if", isOfType},
                                    {"then", translation.ofDocument(withTypeKey(type.schema, type.schema),
                                                                    "connection." + name + ".")}});
    }
    JsonObject& connection =
        objectAt(objectAt(objectAt(root, "properties"), "connections"), "additionalProperties");
    objectAt(connection, "properties")["type"] =
        JsonObject{{"enum", spellingsOf(keysOf(extensions.connectionTypes))}};
    connection["allOf"] = std::move(byType);
    return translation.finish(root);
}

JsonObject pipelineSchema(const Extensions& extensions) {
    Translation translation;
    JsonObject root = translation.ofDocument(builtInSchema("pipeline"), "");
    for (const auto& [kind, schema] : extensions.taskKinds) {
        JsonObject settings = translation.ofDocument(schema, "task." + kind + ".");
        objectAt(translation.definition("task"), "properties")[kind] = std::move(settings);
    }
    objectAt(objectAt(root, "properties"), "tasks")["additionalProperties"] =
        JsonObject{{"$ref", "#/definitions/task"}};
    return translation.finish(root);
}

JsonObject calendarSchema() {
    Translation translation;
    return translation.finish(translation.ofDocument(builtInSchema("calendar"), ""));
}

} // namespace

std::map<std::string, JsonObject> editorSchemas(const Extensions& extensions) {
    return {{"project", projectSchema(extensions)},
            {"pipeline", pipelineSchema(extensions)},
            {"calendar", calendarSchema()}};
}

} // namespace penstock
