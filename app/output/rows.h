#pragma once

#include "core/data/batch.h"
#include "core/model/enum_names.h"

namespace penstock {

enum class RowFormat { Table, Csv, Jsonl };
constexpr auto namesOf(RowFormat /*tag*/) {
    return std::to_array<std::string_view>({"table", "csv", "jsonl"});
}

/// Streams a result to standard output. In CSV, NULL is an empty field and the empty string is `""`.
Result<void> printRows(BatchReader& reader, RowFormat format);

} // namespace penstock
