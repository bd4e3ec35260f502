#include "plugins/api/table_sink.h"

#include "core/io/fingerprint.h"
#include "core/model/text.h"

namespace penstock {
namespace {

constexpr std::string_view appendScope = "append:";

} // namespace

std::string scopeOf(const TableLoad& load) {
    if (load.mode == LoadMode::Append) {
        return std::string(appendScope) + load.id;
    }
    std::vector<std::string> parts;
    for (const auto& [column, value] : load.partition) {
        parts.push_back(fmt::format("{}={}:{}", toLower(column), value.text.size(), value.text));
    }
    std::ranges::sort(parts);
    return parts.empty() ? "" : "partition:" + fingerprint(join(parts, "/"));
}

Result<void> checkLoadOrder(const TableLoad& load, std::span<const LoadMark> marks) {
    if (load.mode == LoadMode::Append) {
        return {};
    }
    const std::string scope = scopeOf(load);
    const std::string table = load.table.text();
    for (const LoadMark& mark : marks) {
        // An append's rows may be in any partition or none, so only replacing the whole table surely hits
        // them.
        const bool overlaps = mark.scope.starts_with(appendScope)
                                  ? scope.empty() && load.mode == LoadMode::Replace
                                  : scope.empty() || mark.scope.empty() || mark.scope == scope;
        auto allowed = overlaps ? load.run.mayReplace(table, mark.run) : Result<void>();
        if (allowed) {
            continue;
        }
        if (load.mode == LoadMode::Replace) {
            return allowed;
        }
        return fitForAlerts(refuse(
            "{0} already holds rows for {1}, and an upsert for {2} would put older values over them. To "
            "replay "
            "the dates in order, run {3} with --date {2} --allow older, then for each later date up to {1}",
            table, formatDate(mark.run.date), formatDate(load.run.date), load.run.pipeline));
    }
    return {};
}

bool isAlreadyAppended(const TableLoad& load, std::span<const LoadMark> marks) {
    return load.mode == LoadMode::Append && std::ranges::count(marks, scopeOf(load), &LoadMark::scope) > 0;
}

Failure wouldChange(std::string_view value, const TypedColumn& column, std::string_view how) {
    return fitForAlerts(refuse("column {}, of type {}, would {}; widen it, or cut the value in a query",
                               excerpt(column.name), printable(column.type), how),
                        excerpt(value));
}

std::string keyExamples(std::span<const TextRow> rows) {
    std::vector<std::string> keys;
    for (const TextRow& row : rows) {
        std::vector<std::string> parts;
        for (const auto& value : row) {
            parts.push_back(value ? excerpt(*value) : "NULL");
        }
        keys.push_back("(" + join(parts, ", ") + ")");
    }
    return join(keys, ", ");
}

Result<void> checkKeys(const std::string& relation, std::span<const std::string> key, const Dialect& dialect,
                       const std::function<Result<std::vector<TextRow>>(const std::string&)>& ask) {
    std::vector<std::string> names;
    std::ranges::transform(key, std::back_inserter(names),
                           [&](auto& name) { return dialect.quoteName(name); });
    const std::string list = join(names, ", ");
    const auto nulls = TRY(ask(fmt::format("SELECT {} FROM {} WHERE {} IS NULL LIMIT 3", list, relation,
                                           join(names, " IS NULL OR "))));
    if (!nulls.empty()) {
        return fitForAlerts(refuse("some rows have a NULL in their key ({})", join(key, ", ")),
                            keyExamples(nulls));
    }
    const auto shared =
        TRY(ask(fmt::format("SELECT {0} FROM {1} GROUP BY {0} HAVING count(*) > 1 LIMIT 3", list, relation)));
    if (!shared.empty()) {
        return fitForAlerts(refuse("some rows have a duplicate key ({}), or keys that the table's collation "
                                   "takes for one",
                                   join(key, ", ")),
                            keyExamples(shared));
    }
    return {};
}

} // namespace penstock
