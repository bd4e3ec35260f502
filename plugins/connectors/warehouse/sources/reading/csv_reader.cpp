#include "plugins/connectors/warehouse/sources/reading/csv_reader.h"

#include "core/model/log.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/reading/csv_layout.h"

#include <algorithm>
#include <unordered_set>

namespace penstock {
namespace {

class CsvReader final : public TextReader {
public:
    CsvReader(TextInput input, const CsvLayout& layout, const SourceSettings& settings)
        : m_input(std::move(input)), m_layout(layout), m_tokenizer(layout.dialect), m_settings(settings) {}

    void addColumn(TextColumn column) {
        const auto declared = m_settings.declared(column.name);
        m_isTyped.push_back(declared && declared->type.kind != ColumnType::Kind::String);
        m_columns.push_back(std::move(column));
    }

    Result<void> readHeader() {
        while (TRY(scanRow())) {
            const bool isBlank = m_tokenizer.isBlank(m_input.window());
            if (!isBlank) {
                TRY(takeNames());
            }
            m_input.consume(m_tokenizer.size(), m_tokenizer.lineBreaks());
            if (!isBlank) {
                break;
            }
        }
        return {};
    }

    Result<bool> read(TextBlock& block) override {
        block.reset(m_columns);
        while (!block.isFull()) {
            if (!TRY(scanRow())) {
                return false;
            }
            if (m_columns.size() == 1 && m_tokenizer.size() <= 2 && isEmptyLine()) {
                ++m_emptyLines;
            } else if (m_emptyLines > 0) {
                // Between values, an empty line is the only way that one column can hold NULL.
                block.lines.push_back(m_input.line() - m_emptyLines--);
                block.columns.front().cells.emplace_back();
                continue;
            } else if (m_tokenizer.fields().size() == m_columns.size()) {
                if (!passOverEmptyRow()) {
                    addRow(block);
                }
            } else if (!m_tokenizer.isBlank(m_input.window())) {
                return raggedRow();
            }
            m_input.consume(m_tokenizer.size(), m_tokenizer.lineBreaks());
        }
        return true;
    }

    bool hasSemicolons() const override { return m_layout.dialect.delimiter == ';'; }

private:
    bool isEmptyLine() const { return m_input.window().front() == '\n' || m_input.window().front() == '\r'; }

    // False at the end of the file.
    Result<bool> scanRow() {
        while (!m_input.window().empty() || !m_input.isLast()) {
            const auto status = m_tokenizer.scan(m_input.window(), m_input.isLast());
            if (status == CsvTokenizer::Status::Whole) {
                return true;
            }
            if (status != CsvTokenizer::Status::Partial) {
                return brokenRow(status);
            }
            TRY(m_input.extend());
        }
        return false;
    }

    Result<void> takeNames() {
        std::unordered_set<std::string> seen;
        for (const CsvField& field : m_tokenizer.fields()) {
            std::string name(trimmed(field.valueIn(m_input.window())));
            const bool isUnnamed = name.empty();
            if (isUnnamed) {
                name = fmt::format("column_{}", m_columns.size() + 1);
            }
            if (name.contains('\0')) {
                return m_input.failure(m_input.line(),
                                       "the header holds a NUL byte; if the file is UTF-16, set "
                                       "`encoding` to utf-16le or utf-16be");
            }
            if (!seen.insert(toLower(name)).second) {
                return m_input.failure(
                    m_input.line(),
                    fmt::format("two columns are named {}; to name them yourself, set `header: "
                                "false` and `skip: {}`, and list `columns`",
                                excerpt(name), m_input.line() + m_tokenizer.lineBreaks() - 1));
            }
            addColumn({std::move(name), isUnnamed});
        }
        return {};
    }

    void addRow(TextBlock& block) {
        const std::size_t start = block.text.size();
        block.text.append(m_input.window().data(), m_tokenizer.size());
        block.lines.push_back(m_input.line());
        char* const row = block.text.data() + start;
        const bool hasMarkers = !m_settings.nulls.empty();
        std::size_t column = 0;
        for (const CsvField& field : m_tokenizer.fields()) {
            const std::size_t size = field.hasDoubledQuotes ? field.unescapeIn(row) : field.size;
            ValueSyntax syntax = field.isQuoted ? ValueSyntax::Quoted : ValueSyntax::Bare;
            if ((size == 0 && !field.isQuoted) ||
                (hasMarkers && isNullMarker({row + field.offset, size}, field.isQuoted, column))) {
                syntax = ValueSyntax::Null;
            }
            block.columns[column++].cells.emplace_back(start + field.offset, size, syntax);
        }
    }

    // Spreadsheets save a gap between rows like this, and exports save a row of NULLs like this.
    bool passOverEmptyRow() {
        const auto isNull = [](const CsvField& field) { return field.size == 0 && !field.isQuoted; };
        if (m_tokenizer.size() > m_columns.size() + 1 || m_settings.keepsEmptyRows == true ||
            !std::ranges::all_of(m_tokenizer.fields(), isNull)) [[likely]] {
            return false;
        }
        if (!m_settings.keepsEmptyRows && !std::exchange(m_hasEmptyRow, true)) {
            const Failure note = m_input.failure(
                m_input.line(),
                "this row has only delimiters, so it and any like it are passed over; set "
                "`empty_rows: skip` to confirm that, or `keep` to read them as rows of NULLs");
            log::warning("{}", note.error().message);
        }
        return true;
    }

    // Quotes are how a file says that "NA" is text, which in a column of another type it cannot be.
    bool isNullMarker(std::string_view value, bool isQuoted, std::size_t column) const {
        return (!isQuoted || value.empty() || m_isTyped[column]) &&
               std::ranges::find(m_settings.nulls, value) != m_settings.nulls.end();
    }

    Failure raggedRow() const {
        return m_input.failure(
            m_input.line(),
            fmt::format(
                "this row has {}, but {} {}{}", counted(std::ssize(m_tokenizer.fields()), "field"),
                m_settings.header == false ? "`columns` lists" : "the header has", m_columns.size(),
                m_layout.mayHaveTitle
                    ? "; if the file starts with a title, set `skip` to the number of lines above the "
                      "header, and if it has one column, set `delimiter` to a character that it lacks"
                    : ""));
    }

    Failure brokenRow(CsvTokenizer::Status status) const {
        if (status == CsvTokenizer::Status::TooManyFields) {
            return m_input.failure(
                m_input.line(),
                fmt::format("this row has more than the limit of {} columns", grouped(mostTextColumns)));
        }
        const std::size_t opening = m_tokenizer.fields().back().offset;
        const std::int64_t line = m_input.line() + countLineBreaks(m_input.window().substr(0, opening));
        const std::int64_t closingLine = m_input.line() + m_tokenizer.lineBreaks();
        if (status == CsvTokenizer::Status::UnclosedQuote) {
            return m_input.failure(line, "a quote opens here and is never closed");
        }
        if (closingLine != line) {
            return m_input.failure(line, fmt::format("a quote opens here and is not closed: text follows the "
                                                     "next quote, on line {}",
                                                     closingLine));
        }
        return m_input.failure(line, "text follows a closing quote; a quote inside quotes must be doubled");
    }

    TextInput m_input;
    CsvLayout m_layout;
    CsvTokenizer m_tokenizer;
    const SourceSettings& m_settings;
    std::vector<TextColumn> m_columns;
    std::vector<bool> m_isTyped;
    bool m_hasEmptyRow = false;
    std::int64_t m_emptyLines = 0; ///< Since the last row of a file with one column.
};

} // namespace

Result<std::unique_ptr<TextReader>> openCsv(TextInput input, const SourceFile& file,
                                            const SourceSettings& settings) {
    const bool hasHeader = settings.header.value_or(true);
    const auto names = hasHeader ? std::vector<std::string>() : settings.storedNames(file.partition);
    const CsvLayout layout =
        TRY(findCsvLayout(input, file, settings, hasHeader ? std::nullopt : std::optional(names.size())));
    auto reader = std::make_unique<CsvReader>(std::move(input), layout, settings);
    if (hasHeader) {
        TRY(reader->readHeader());
    }
    for (const std::string& name : names) {
        reader->addColumn({name});
    }
    return reader;
}

} // namespace penstock
