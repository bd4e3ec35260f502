#pragma once

#include "plugins/connectors/warehouse/duck/database.h"
#include "plugins/connectors/warehouse/sources/reading/text_block.h"

namespace penstock {

/// Writes blocks as Parquet files of text columns. It has a database of its own, so that several can write at
/// once, and so that its table function stays out of users' sight. For one thread at a time.
class PartWriter {
public:
    static Result<std::unique_ptr<PartWriter>> open(const Path& spillFolder, const std::stop_token& stop);

    /// `file` must have a plain path.
    Result<void> write(const TextBlock& block, const Path& file);

private:
    explicit PartWriter(std::unique_ptr<DuckDatabase> database) : m_database(std::move(database)) {}

    static void bind(duckdb_bind_info info);
    static void produce(duckdb_function_info info, duckdb_data_chunk chunk);

    std::unique_ptr<DuckDatabase> m_database;
    const TextBlock* m_block = nullptr;
    std::size_t m_nextRow = 0;
};

} // namespace penstock
