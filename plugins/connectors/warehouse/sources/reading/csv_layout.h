#pragma once

#include "core/parsing/csv_tokenizer.h"
#include "plugins/connectors/warehouse/sources/reading/text_input.h"

namespace penstock {

struct CsvLayout {
    CsvDialect dialect;
    /// Whether the first row is narrower than most, so that a ragged row is likelier a title's fault.
    bool mayHaveTitle = false;
};

/// Works out how a CSV file is written from its settings and first rows, and moves `input` past all that is
/// above the header. Fails where the rows leave real doubt.
///
/// `width` is the number of columns, for a file without a header.
Result<CsvLayout> findCsvLayout(TextInput& input, const SourceFile& file, const SourceSettings& settings,
                                std::optional<std::size_t> width);

} // namespace penstock
