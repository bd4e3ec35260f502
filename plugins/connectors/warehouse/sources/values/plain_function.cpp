#include "plugins/connectors/warehouse/sources/values/plain_function.h"

#include "core/data/dialect.h"
#include "core/model/text.h"

namespace penstock {
namespace {

constexpr const char* functionName = "penstock_plain_text";

// All but the first are the same in every row.
enum Argument : idx_t { Value, Type, Dates, Decimal, Label, ArgumentCount };

std::string_view textAt(duckdb_data_chunk input, Argument argument, idx_t row) {
    void* data = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, argument));
    duckdb_string_t& text = static_cast<duckdb_string_t*>(data)[row];
    return {duckdb_string_t_data(&text), duckdb_string_t_length(text)};
}

bool hasValue(duckdb_data_chunk input, Argument argument, idx_t row) {
    return duckdb_validity_row_is_valid(
        duckdb_vector_get_validity(duckdb_data_chunk_get_vector(input, argument)), row);
}

Result<void> checkDateOrder(const ValueShape& shape, DateOrder dates, std::string_view text) {
    if (dates == DateOrder::Unstated && shape.has(ValueShape::EitherOrder)) {
        return fail("{} can be read two ways; set `dates: day-first` or `dates: month-first`", excerpt(text));
    }
    if ((dates == DateOrder::DayFirst && shape.has(ValueShape::MonthFirst)) ||
        (dates == DateOrder::MonthFirst && shape.has(ValueShape::DayFirst))) {
        return fail("{} is not in the order that `dates` gives", excerpt(text));
    }
    return {};
}

Result<void> respell(duckdb_data_chunk input, duckdb_vector output) {
    const auto choice = [&](Argument argument) {
        return parseNumber<int>(textAt(input, argument, 0)).value_or(0);
    };
    const DeclaredValue declared{
        TRY(ColumnType::parse(textAt(input, Type, 0))),
        {static_cast<DateOrder>(choice(Dates)), static_cast<DecimalMark>(choice(Decimal))}};
    duckdb_vector_ensure_validity_writable(output);
    for (idx_t row = 0; row < duckdb_data_chunk_get_size(input); ++row) {
        if (!hasValue(input, Value, row)) {
            duckdb_validity_set_row_invalid(duckdb_vector_get_validity(output), row);
            continue;
        }
        const std::string plain = TRY(checkedText(textAt(input, Value, row), declared));
        duckdb_vector_assign_string_element_len(output, row, plain.data(), plain.size());
    }
    return {};
}

void call(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    if (duckdb_data_chunk_get_size(input) == 0) {
        return;
    }
    for (const Argument argument : {Type, Dates, Decimal, Label}) {
        if (!hasValue(input, argument, 0)) {
            duckdb_scalar_function_set_error(info, "only the first argument may be NULL");
            return;
        }
    }
    if (const auto result = respell(input, output); !result) {
        const auto message = fmt::format("{}: {}", textAt(input, Label, 0), result.error().message);
        duckdb_scalar_function_set_error(info, message.c_str());
    }
}

Result<void> addFunction(DuckDatabase& database) {
    const DuckHandle<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
        duckdb_create_scalar_function());
    const DuckHandle<duckdb_logical_type, duckdb_destroy_logical_type> text(
        duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR));
    duckdb_scalar_function_set_name(function.get(), functionName);
    for (idx_t i = 0; i < ArgumentCount; ++i) {
        duckdb_scalar_function_add_parameter(function.get(), text.get());
    }
    duckdb_scalar_function_set_return_type(function.get(), text.get());
    duckdb_scalar_function_set_function(function.get(), call);
    if (duckdb_register_scalar_function(database.connection(), function.get()) != DuckDBSuccess) {
        return database.failure(fmt::format("DuckDB did not take the function {}", functionName));
    }
    return {};
}

} // namespace

Result<std::string> checkedText(std::string_view text, const DeclaredValue& declared) {
    const auto shape = declared.fit(text);
    if (!shape) {
        return fail("{}", declared.misfit(text));
    }
    TRY(checkDateOrder(*shape, declared.notation.dates, text));
    return declared.plainText(text);
}

Result<std::string> checkedCast(DuckDatabase& database, std::string_view value, const ColumnType& type,
                                const Notation& notation, std::string_view label) {
    if (!database.run(fmt::format("SELECT {}('', 'string', '', '', '')", functionName))) {
        TRY(addFunction(database));
    }
    return fmt::format("CAST({0}({1}, '{2}', '{3}', '{4}', {5}) AS {2})", functionName, value, type.name(),
                       static_cast<int>(notation.dates), static_cast<int>(notation.decimal),
                       standardDialect().quoteString(label));
}

} // namespace penstock
