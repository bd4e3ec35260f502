#pragma once

#include "plugins/api/sql_engine.h"

namespace penstock {

/// The rows that a check or a profile looks at.
struct CheckedRows {
    SqlEngine& engine;
    std::string relation; ///< What follows FROM.
    std::string where{};
    std::vector<TypedColumn> columns{};

    /// Reads the columns.
    static Result<CheckedRows> open(SqlEngine& engine, std::string relation, std::string where);

    const Dialect& dialect() const { return engine.dialect(); }
    /// The error suggests a near name.
    Result<TypedColumn> column(std::string_view name) const;
    std::string quoted(const TypedColumn& column) const { return dialect().quoteName(column.name); }
    /// The column as it must be written to compare values, whatever its collation.
    std::string exact(const TypedColumn& column) const {
        return column.isCollated ? dialect().cast(quoted(column), {}) : quoted(column);
    }
    /// What follows FROM to read these rows, or like ones of another relation, under the name `checked`.
    std::string from(const std::string& otherRelation = {}) const;
    Result<std::vector<TextRow>> ask(const std::string& sql) const {
        return readAllRows(*TRY(engine.query(sql)));
    }
};

} // namespace penstock
