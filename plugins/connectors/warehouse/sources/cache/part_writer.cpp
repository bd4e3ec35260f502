#include "plugins/connectors/warehouse/sources/cache/part_writer.h"

#include "core/data/dialect.h"
#include "plugins/connectors/warehouse/sources/cache/file_profile.h"

#include <algorithm>
#include <cstring>

namespace penstock {
namespace {

// DuckDB's own call would check the UTF-8 again and copy the text. The block outlives the statement.
void pointAt(std::string_view text, duckdb_string_t& string) {
    string = {};
    string.value.inlined.length = text.size();
    if (text.size() <= sizeof string.value.inlined.inlined) {
        std::memcpy(string.value.inlined.inlined, text.data(), text.size());
    } else {
        std::memcpy(string.value.pointer.prefix, text.data(), sizeof string.value.pointer.prefix);
        string.value.pointer.ptr = const_cast<char*>(text.data());
    }
}

void fill(duckdb_vector vector, const TextBlock& block, std::span<const TextCell> cells) {
    auto* strings = static_cast<duckdb_string_t*>(duckdb_vector_get_data(vector));
    for (std::size_t row = 0; row < cells.size(); ++row) {
        if (cells[row].syntax == ValueSyntax::Null) {
            duckdb_vector_ensure_validity_writable(vector);
            duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
        } else {
            pointAt(block.textOf(cells[row]), strings[row]);
        }
    }
}

} // namespace

Result<std::unique_ptr<PartWriter>> PartWriter::open(const Path& spillFolder, const std::stop_token& stop) {
    std::unique_ptr<PartWriter> writer(
        new PartWriter(TRY(DuckDatabase::open({.spillFolder = spillFolder, .threads = 1, .stop = stop}))));
    const DuckHandle<duckdb_table_function, duckdb_destroy_table_function> function(
        duckdb_create_table_function());
    duckdb_table_function_set_name(function.get(), "text_block");
    duckdb_table_function_set_extra_info(function.get(), writer.get(), nullptr);
    duckdb_table_function_set_bind(function.get(), bind);
    duckdb_table_function_set_init(function.get(), [](duckdb_init_info) {});
    duckdb_table_function_set_function(function.get(), produce);
    if (duckdb_register_table_function(writer->m_database->connection(), function.get()) != DuckDBSuccess) {
        return writer->m_database->failure("DuckDB did not take a table function");
    }
    TRY(writer->m_database->run("PRAGMA disable_optimizer"));
    return writer;
}

Result<void> PartWriter::write(const TextBlock& block, std::span<const ColumnProfile> profiles,
                               const Path& file) {
    m_alone.clear();
    m_inMap.clear();
    for (std::size_t i = 0; i < profiles.size(); ++i) {
        (profiles[i].isStoredInMap ? m_inMap : m_alone)
            .push_back({storedName(profiles[i].name), block.columns[i].cells});
    }
    m_block = &block;
    m_nextRow = 0;
    return m_database->run(
        fmt::format("COPY (FROM text_block()) TO {} (FORMAT parquet, WRITE_BLOOM_FILTER false, "
                    "DICTIONARY_SIZE_LIMIT {})",
                    standardDialect().quoteString(file.native()), block.rowCount() / 8));
}

void PartWriter::bind(duckdb_bind_info info) {
    const auto& writer = *static_cast<const PartWriter*>(duckdb_bind_get_extra_info(info));
    using LogicalType = DuckHandle<duckdb_logical_type, duckdb_destroy_logical_type>;
    const LogicalType text(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR));
    for (const Column& column : writer.m_alone) {
        duckdb_bind_add_result_column(info, column.name.c_str(), text.get());
    }
    if (!writer.m_inMap.empty()) {
        const LogicalType map(duckdb_create_map_type(text.get(), text.get()));
        duckdb_bind_add_result_column(info, rareValuesName, map.get());
    }
    // Parquet needs a column even for rows that have none, such as `{}`.
    if (writer.m_block->columns.empty()) {
        duckdb_bind_add_result_column(info, "nothing", text.get());
    }
}

void PartWriter::produce(duckdb_function_info info, duckdb_data_chunk chunk) {
    auto& writer = *static_cast<PartWriter*>(duckdb_function_get_extra_info(info));
    const TextBlock& block = *writer.m_block;
    const std::size_t count =
        std::min<std::size_t>(duckdb_vector_size(), block.rowCount() - writer.m_nextRow);
    for (std::size_t i = 0; i < writer.m_alone.size(); ++i) {
        fill(duckdb_data_chunk_get_vector(chunk, i), block,
             writer.m_alone[i].cells.subspan(writer.m_nextRow, count));
    }
    if (!writer.m_inMap.empty()) {
        writer.fillMap(duckdb_data_chunk_get_vector(chunk, writer.m_alone.size()), count);
    }
    if (block.columns.empty()) {
        fill(duckdb_data_chunk_get_vector(chunk, 0), block, std::vector<TextCell>(count));
    }
    writer.m_nextRow += count;
    duckdb_data_chunk_set_size(chunk, count);
}

void PartWriter::fillMap(duckdb_vector vector, std::size_t rowCount) const {
    std::vector<std::pair<std::size_t, const Column*>> values;
    for (const Column& column : m_inMap) {
        for (std::size_t row = 0; row < rowCount; ++row) {
            if (column.cells[m_nextRow + row].syntax != ValueSyntax::Null) {
                values.emplace_back(row, &column);
            }
        }
    }
    std::ranges::sort(values);
    duckdb_list_vector_reserve(vector, values.size());
    duckdb_list_vector_set_size(vector, values.size());
    const auto stringsOf = [&](idx_t field) {
        return static_cast<duckdb_string_t*>(duckdb_vector_get_data(
            duckdb_struct_vector_get_child(duckdb_list_vector_get_child(vector), field)));
    };
    duckdb_string_t* const keys = stringsOf(0);
    duckdb_string_t* const texts = stringsOf(1);
    auto* const maps = static_cast<duckdb_list_entry*>(duckdb_vector_get_data(vector));
    std::size_t next = 0;
    for (std::size_t row = 0; row < rowCount; ++row) {
        const std::size_t first = next;
        for (; next < values.size() && values[next].first == row; ++next) {
            const Column& column = *values[next].second;
            pointAt(column.name, keys[next]);
            pointAt(m_block->textOf(column.cells[m_nextRow + row]), texts[next]);
        }
        maps[row] = {first, next - first};
    }
}

} // namespace penstock
