#include "core/parsing/csv_tokenizer.h"

#include <bit>
#include <cstring>
#include <utility>

namespace penstock {
namespace {

// The first delimiter or line end at or after `at`, or the end of the text. It tests eight bytes at a time,
// which for most fields is one step and so no mispredicted branch.
std::size_t findFieldEnd(std::string_view text, std::size_t at, char delimiter) {
    if constexpr (std::endian::native == std::endian::little) {
        constexpr std::uint64_t ones = 0x0101010101010101;
        for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
            std::memcpy(&word, text.data() + at, sizeof word);
            const auto matches = [&](char c) {
                const std::uint64_t differences = word ^ (ones * static_cast<unsigned char>(c));
                return (differences - ones) & ~differences;
            };
            if (const auto found = (matches(delimiter) | matches('\n') | matches('\r')) & (ones << 7)) {
                return at + std::countr_zero(found) / 8;
            }
        }
    }
    while (at < text.size() && text[at] != delimiter && text[at] != '\n' && text[at] != '\r') {
        ++at;
    }
    return at;
}

} // namespace

std::size_t CsvField::unescapeIn(char* row) const {
    char* value = row + offset;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < size; ++i) {
        value[kept++] = value[i];
        i += value[i] == '"' ? 1 : 0;
    }
    return kept;
}

std::string CsvField::valueIn(std::string_view row) const {
    std::string value(row.substr(offset, size));
    if (hasDoubledQuotes) {
        value.resize(CsvField{.size = size}.unescapeIn(value.data()));
    }
    return value;
}

std::int64_t countLineBreaks(std::string_view text) {
    std::int64_t count = 0;
    char previous = '\0';
    for (const char c : text) {
        count += c == '\r' || (c == '\n' && previous != '\r') ? 1 : 0;
        previous = c;
    }
    return count;
}

CsvTokenizer::CsvTokenizer(CsvDialect dialect) : m_dialect(dialect), m_fields(mostTextColumns) {}

CsvTokenizer::Status CsvTokenizer::scan(std::string_view text, bool isLast) {
    const CsvDialect dialect = m_dialect;
    CsvField* const fields = m_fields.data();
    std::size_t count = 0;
    std::size_t at = 0;
    m_lineBreaks = 0;
    while (true) {
        if (count == mostTextColumns) {
            return Status::TooManyFields;
        }
        CsvField& field = fields[count++];
        if (at < text.size() && text[at] == '"') {
            if (const Status status = scanQuoted(text, isLast, at, field); status != Status::Whole) {
                m_count = count;
                m_size = at;
                return status;
            }
        } else {
            const std::size_t start = std::exchange(at, findFieldEnd(text, at, dialect.delimiter));
            field = {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(at - start)};
        }
        if (at == text.size() || text[at] != dialect.delimiter) {
            break;
        }
        ++at;
        if (dialect.hasSpaceAfterDelimiter && at < text.size() && text[at] == ' ') {
            ++at;
        }
    }
    const std::string_view rest = text.substr(at);
    if (!isLast && (rest.empty() || rest == "\r")) {
        return Status::Partial;
    }
    m_count = count;
    m_size = at + (rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
    m_lineBreaks += rest.empty() ? 0 : 1;
    return Status::Whole;
}

bool CsvTokenizer::isBlank(std::string_view text) const {
    const CsvField& first = m_fields.front();
    return m_count == 1 && !first.isQuoted &&
           text.substr(0, first.size).find_first_not_of(" \t") == std::string_view::npos;
}

CsvTokenizer::Status CsvTokenizer::scanQuoted(std::string_view text, bool isLast, std::size_t& at,
                                              CsvField& field) {
    const std::size_t start = at + 1;
    field = {.offset = static_cast<std::uint32_t>(start), .isQuoted = true};
    std::size_t end = text.find('"', start);
    while (end != std::string_view::npos && end + 1 < text.size() && text[end + 1] == '"') {
        field.hasDoubledQuotes = true;
        end = text.find('"', end + 2);
    }
    if (end == std::string_view::npos) {
        return isLast ? Status::UnclosedQuote : Status::Partial;
    }
    field.size = end - start;
    m_lineBreaks += countLineBreaks(text.substr(start, field.size));
    at = end + 1;
    const bool isAtFieldEnd =
        at == text.size() || text[at] == m_dialect.delimiter || text[at] == '\n' || text[at] == '\r';
    return isAtFieldEnd ? Status::Whole : Status::TextAfterQuote;
}

} // namespace penstock
