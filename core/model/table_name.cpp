#include "core/model/table_name.h"

#include "core/model/text.h"

#include <algorithm>

namespace penstock {

Result<TableName> TableName::parse(std::string_view text) {
    const auto isPart = [](std::string_view part) {
        constexpr std::size_t longest = 100;
        return !part.empty() && part.size() <= longest &&
               std::ranges::all_of(part, [](char c) { return isWordByte(c) || c == '-'; });
    };
    const auto parts = split(text, '.');
    if (parts.size() > 2 || !std::ranges::all_of(parts, isPart)) {
        return invalid(
            "{} is not a table name; write SCHEMA.TABLE, each of at most 100 letters, digits, _ and -",
            excerpt(text));
    }
    return TableName{std::string(parts.size() == 2 ? parts.front() : ""), std::string(parts.back())};
}

} // namespace penstock
