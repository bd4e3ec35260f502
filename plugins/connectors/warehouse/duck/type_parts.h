#pragma once

#include "plugins/connectors/warehouse/duck/database.h"

namespace penstock {

/// The outermost level of a type, as DESCRIBE spells it.
struct TypeParts {
    enum class Kind { Plain, List, Map, Struct, Union };

    Kind kind = Kind::Plain;
    /// A list's or an array's element, a map's key and value, or the fields. Only fields have names.
    std::vector<DuckColumn> parts{};

    static TypeParts of(std::string_view type);
    /// The type again, with an array as a list. Not for a plain one.
    std::string text() const;
};

} // namespace penstock
