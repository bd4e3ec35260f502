#include "plugins/connectors/warehouse/frozen_rows.h"

#include "core/data/dialect.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/duck/exact_types.h"

namespace penstock {

Result<std::string> freezeRows(const std::string& select, const Path& folder, DuckDatabase& database) {
    const Dialect& sql = standardDialect();
    // As a subquery, whose columns have distinct names.
    const std::string from = fmt::format("FROM ({}\n)", select);
    const auto columns = TRY(database.describe(from));
    const Path file = folder / (uniqueName() + ".parquet");
    const std::string quoted = sql.quoteString(file.native());
    database.nameLink(file, "the query's result");
    // A dictionary would take -0.0 and 0.0 for one value.
    TRY(database.run(fmt::format("COPY (SELECT {} {}) TO {} (FORMAT parquet, DICTIONARY_SIZE_LIMIT 0)",
                                 exactColumns(columns, Medium::Scratch), from, quoted)));
    std::vector<std::string> items;
    for (const auto& [name, type] : columns) {
        items.push_back(fmt::format("CAST(#{} AS {}) AS {}", items.size() + 1, type, sql.quoteName(name)));
    }
    return fmt::format("(SELECT {} FROM read_parquet({}, hive_partitioning = false))", join(items, ", "),
                       quoted);
}

} // namespace penstock
