#include "quality/measuring/schema_differences.h"

#include "core/model/text.h"

#include <set>

namespace penstock {
namespace {

std::string commonName(std::string_view type) {
    const auto known = ColumnType::parse(type);
    return known ? known->name() : replaceAll(toLower(type), " ", "");
}

bool hasType(const TypedColumn& column, std::string_view wanted) {
    const std::string name = commonName(wanted);
    return name == commonName(column.type) || name == column.alias ||
           (column.kind == ColumnType::Kind::Decimal && (name == "decimal" || name == "numeric"));
}

} // namespace

std::vector<std::string> schemaDifferences(const Setting& rule, std::span<const TypedColumn> columns) {
    std::vector<std::string> names;
    std::ranges::transform(columns, std::back_inserter(names), &TypedColumn::name);
    std::vector<std::string> differences;
    std::set<std::size_t> listed;
    const Setting& wanted = rule["columns"];
    for (const Setting& entry : wanted.children) {
        const auto position = findColumnName(names, wanted.isMap() ? entry.key : entry.text);
        if (!position) {
            differences.push_back(position.error().message);
            continue;
        }
        listed.insert(*position);
        if (const TypedColumn& column = columns[*position];
            wanted.isMap() && entry && !hasType(column, entry.text)) {
            differences.push_back(fmt::format("{} is {}, not {}", excerpt(column.name),
                                              printable(toLower(column.type)), printable(entry.text)));
        }
    }
    for (std::size_t position = 0; rule["exact"].boolean() == true && position < names.size(); ++position) {
        if (!listed.contains(position)) {
            differences.push_back(excerpt(names[position]) + " is not listed");
        }
    }
    return differences;
}

} // namespace penstock
