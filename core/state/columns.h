#pragma once

#include "core/io/sqlite.h"
#include "core/model/enum_names.h"
#include "core/model/json.h"
#include "core/model/text.h"
#include "core/model/time.h"

// How the state's tables hold values. For this folder only.

namespace penstock {

inline Sqlite::Value stored(const std::optional<Instant>& instant) {
    return instant ? Sqlite::Value(instant->time_since_epoch().count()) : nullptr;
}

inline Sqlite::Value storedFlag(bool flag) {
    return std::int64_t{flag ? 1 : 0};
}

inline Instant instantAt(const SqliteRow& row, int column) {
    return Instant(Duration(row.integer(column)));
}

inline std::optional<Instant> instantIfAny(const SqliteRow& row, int column) {
    return row.isNull(column) ? std::nullopt : std::optional(instantAt(row, column));
}

template <typename Enum>
Result<Enum> enumAt(const SqliteRow& row, int column) {
    const auto value = fromName<Enum>(row.text(column));
    return value ? Result<Enum>(*value)
                 : fail("the state file holds the unknown value {}", excerpt(row.text(column)));
}

/// From a row of `id, json`: the object, with that `id`.
inline Result<JsonObject> numberedObjectAt(const SqliteRow& row) {
    return readJson(row.text(1),
                    [&](const Json& json) { return merged({{"id", row.integer(0)}}, json.as_object()); });
}

/// What `read` makes of each row of a query.
template <typename T, typename Read>
Result<std::vector<T>> selectAll(Sqlite& database, std::string_view sql, Sqlite::Values values,
                                 const Read& read) {
    std::vector<T> items;
    TRY(database.run(sql, values, [&](const SqliteRow& row) -> Result<void> {
        items.push_back(TRY(Result<T>(read(row))));
        return {};
    }));
    return items;
}

inline Result<std::vector<std::int64_t>> selectIntegers(Sqlite& database, std::string_view sql,
                                                        Sqlite::Values values = {}) {
    return selectAll<std::int64_t>(database, sql, values,
                                   [](const SqliteRow& row) { return row.integer(0); });
}

} // namespace penstock
