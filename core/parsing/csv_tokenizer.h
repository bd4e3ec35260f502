#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace penstock {

constexpr std::size_t mostTextColumns = 10'000;

/// Counts LF, CRLF and CR.
std::int64_t countLineBreaks(std::string_view text);

struct CsvDialect {
    char delimiter = ',';
    bool hasSpaceAfterDelimiter = false; ///< One space there is not part of the value.
};

/// A field's place in its row, without the quotes around it.
struct CsvField {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
    bool isQuoted = false;
    bool hasDoubledQuotes = false;

    /// Makes each doubled quote single, in a copy of the row, and returns the field's new size.
    std::size_t unescapeIn(char* row) const;
    std::string valueIn(std::string_view row) const;
};

/// Splits RFC 4180 rows into fields. A quote is special only at the start of a field, and a line may end in
/// LF, CRLF or CR.
class CsvTokenizer {
public:
    enum class Status {
        Whole,
        Partial, ///< More text is needed to tell.
        UnclosedQuote,
        TextAfterQuote,
        TooManyFields,
    };

    explicit CsvTokenizer(CsvDialect dialect);

    /// Scans the row at the start of `text`, which is the rest of the file if `isLast`.
    Status scan(std::string_view text, bool isLast);

    /// After a mistake, the last of these is the field that holds it.
    std::span<const CsvField> fields() const { return {m_fields.data(), m_count}; }
    /// The row's bytes with its line end, or those before a mistake.
    std::size_t size() const { return m_size; }
    /// The line breaks in those bytes.
    std::int64_t lineBreaks() const { return m_lineBreaks; }
    /// Whether the row, which starts `text`, is empty or only spaces.
    bool isBlank(std::string_view text) const;

private:
    Status scanQuoted(std::string_view text, bool isLast, std::size_t& at, CsvField& field);

    CsvDialect m_dialect;
    std::vector<CsvField> m_fields;
    std::size_t m_count = 0;
    std::size_t m_size = 0;
    std::int64_t m_lineBreaks = 0;
};

} // namespace penstock
