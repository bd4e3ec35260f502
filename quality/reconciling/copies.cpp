#include "quality/reconciling/copies.h"

#include "core/model/text.h"

namespace penstock {

Result<std::vector<std::string>> comparedColumns(const Rule& rule, std::span<const std::string> key,
                                                 const CheckedRows& rows) {
    std::vector<std::string> names;
    for (const std::string& name : key) {
        names.push_back(TRY(rows.column(name).within("key")).name);
    }
    std::vector<std::string> others = rule.columns;
    if (others.empty()) {
        std::ranges::transform(rows.columns, std::back_inserter(others), &TypedColumn::name);
    }
    for (const std::string& given : others) {
        if (std::string name = TRY(rows.column(given)).name; !std::ranges::contains(names, name)) {
            names.push_back(std::move(name));
        }
    }
    return names;
}

Result<std::unique_ptr<BatchReader>> readColumns(const CheckedRows& rows,
                                                 std::span<const std::string> names) {
    std::vector<std::string> items;
    for (const std::string& name : names) {
        items.push_back(rows.quoted(TRY(rows.column(name))));
    }
    return rows.engine.query(fmt::format("SELECT {} FROM {}", join(items, ", "), rows.from()));
}

} // namespace penstock
