#pragma once

#include "plugins/connectors/warehouse/duck/database.h"
#include "plugins/connectors/warehouse/sources/reading/text_block.h"
#include "plugins/connectors/warehouse/sources/values/column_profile.h"

namespace penstock {

/// Writes blocks as Parquet files of text columns. It has a database of its own, so that several can write at
/// once, and so that its table function stays out of users' sight. For one thread at a time.
class PartWriter {
public:
    static Result<std::unique_ptr<PartWriter>> open(const Path& spillFolder, const std::stop_token& stop);

    /// `profiles` say how to store each of the block's columns. `file` must have a plain path.
    Result<void> write(const TextBlock& block, std::span<const ColumnProfile> profiles, const Path& file);

private:
    struct Column {
        std::string name;
        std::span<const TextCell> cells;
    };

    explicit PartWriter(std::unique_ptr<DuckDatabase> database) : m_database(std::move(database)) {}

    static void bind(duckdb_bind_info info);
    static void produce(duckdb_function_info info, duckdb_data_chunk chunk);
    void fillMap(duckdb_vector vector, std::size_t rowCount) const;

    std::unique_ptr<DuckDatabase> m_database;
    const TextBlock* m_block = nullptr;
    std::vector<Column> m_alone;
    std::vector<Column> m_inMap;
    std::size_t m_nextRow = 0;
};

} // namespace penstock
