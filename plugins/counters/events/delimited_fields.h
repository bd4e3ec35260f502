#pragma once

#include "core/data/text_buffer.h"
#include "core/parsing/csv_tokenizer.h"
#include "plugins/counters/counter_settings.h"
#include "plugins/counters/events/fields.h"

namespace penstock::counters {

/// Picks fields out of the lines of one delimited file.
class DelimitedFields {
public:
    /// Nothing if a file with this first line is JSON Lines.
    static std::optional<DelimitedFields> of(const CounterSettings& settings, std::string_view firstLine,
                                             const Fields& wanted);

    /// False for a line that only names the columns.
    Result<bool> read(std::string_view line, Fields& fields);
    /// The last line as a JSON object of texts.
    void appendJson(TextBuffer& out) const;

private:
    explicit DelimitedFields(char delimiter) : m_delimiter(delimiter), m_tokenizer({delimiter}) {}

    bool split(std::string_view line);
    void warnOfMissing(const CounterSettings& settings, const Fields& wanted) const;
    std::optional<std::size_t> placeOf(std::string_view name) const;

    char m_delimiter;
    CsvTokenizer m_tokenizer;
    std::vector<std::string> m_columns;
    std::vector<std::optional<std::size_t>> m_places; ///< Of the wanted fields.
    std::string m_line;
    std::vector<std::string_view> m_values;
};

} // namespace penstock::counters
