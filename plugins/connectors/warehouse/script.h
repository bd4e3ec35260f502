#pragma once

#include "core/model/table_name.h"

#include <optional>
#include <set>
#include <vector>

namespace penstock {

/// A table's name in lower case, in schema `main` if it names none.
TableName canonicalName(const TableName& table);

/// What some SQL may touch, judged from its words alone, so that only those tables need be opened. It errs
/// towards too many: a column can be taken for a table. Names are canonical.
struct Script {
    struct Statement {
        std::string sql;
        std::optional<TableName> target{}; ///< The table that it creates, changes or drops, as it is spelt.
        std::optional<TableName> view{};   ///< Likewise, the view that it replaces, alters or drops.
    };

    std::vector<Statement> statements;
    std::set<TableName> mentioned;
    /// Targets whose present rows cannot matter, since their one mention drops or replaces them.
    std::set<TableName> discarded;
    bool writes = false;
    bool onlyAddsRows = true;     ///< Every statement is a query or a plain INSERT.
    bool needsEveryTable = false; ///< It lists tables, or changes how their names are looked up.

    /// Fails for a statement that would seem to work and leave the warehouse as it was.
    static Result<Script> read(std::string_view sql);
};

} // namespace penstock
