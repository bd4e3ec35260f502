#pragma once

#include "core/model/column_type.h"

#include <vector>

namespace penstock {

/// A type that a source may declare: a `ColumnType`, or Hive's `binary`, `array<T>`, `map<K,V>` and
/// `struct<name:T,…>`.
struct HiveType {
    enum class Kind { Plain, Binary, Array, Map, Struct };

    Kind kind = Kind::Plain;
    ColumnType plain{};
    std::vector<HiveType> parts{}; ///< An array's element, a map's key and value, or a struct's fields.
    std::string fieldName{};       ///< Of a struct's field: letters, digits and `_`.

    static Result<HiveType> parse(std::string_view text);
    /// As DuckDB takes it.
    std::string sqlName() const;
};

} // namespace penstock
