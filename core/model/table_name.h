#pragma once

#include "core/model/result.h"

namespace penstock {

/// `SCHEMA.TABLE` or `TABLE`. Each part holds only letters, digits, `_` and `-`, so it is safe as a folder's
/// name and inside a store's keys.
struct TableName {
    std::string schema; ///< Empty for the connection's default.
    std::string name;

    static Result<TableName> parse(std::string_view text);

    std::string text() const { return schema.empty() ? name : schema + "." + name; }
    auto operator<=>(const TableName&) const = default;
};

} // namespace penstock
