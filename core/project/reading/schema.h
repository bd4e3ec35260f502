#pragma once

#include "core/model/setting.h"
#include "core/project/reading/problems.h"

#include <functional>

namespace penstock {

/// Checks a value against a schema's `format`. A format that it does not know passes.
using CheckFormat = std::function<Result<void>(std::string_view format, const Setting& value)>;

/// Checks settings against this subset of JSON Schema: type, enum, format, minimum, maximum, minLength,
/// items, minItems, maxItems, uniqueItems, properties, additionalProperties, propertyNames, required,
/// minProperties, maxProperties, anyOf (the first choice of the value's shape) and `$ref` into `$defs`.
///
/// A value in the wrong shape is not quoted where the schema has `writeOnly`.
/// Any scalar is a string, and an empty value is an empty map or list.
class SchemaChecker {
public:
    /// `document` holds the `$defs`. Both it and `problems` must outlive the checker.
    SchemaChecker(const Setting& document, CheckFormat checkFormat, Problems& problems)
        : m_document(document), m_checkFormat(std::move(checkFormat)), m_problems(problems) {}

    /// Reports every mistake in `value`, which messages call `name`.
    void check(const Setting& value, const Setting& schema, const std::string& name);

private:
    void checkScalar(const Setting& value, const Setting& schema, const std::string& name);
    void checkList(const Setting& value, const Setting& schema, const std::string& name);
    void checkMap(const Setting& value, const Setting& schema, const std::string& name);
    bool checkFormat(const Setting& value, const Setting& schema, const std::string& name);
    void report(const Setting& value, const std::string& name, std::string_view message);

    const Setting& m_document;
    CheckFormat m_checkFormat;
    Problems& m_problems;
};

/// One of the schemas in `resources/schemas`.
Setting builtInSchema(std::string_view name);

} // namespace penstock
