#include "plugins/connectors/warehouse/sources/reading/csv_layout.h"

#include "core/model/log.h"
#include "core/model/text.h"

#include <algorithm>
#include <map>

namespace penstock {
namespace {

constexpr std::size_t sampledRows = 100;
constexpr std::size_t mostTitleRows = 20;

struct SampleRow {
    std::int64_t line = 0;
    std::vector<std::string> values;
    bool hasSpaces = true; ///< Whether one follows every delimiter.

    std::size_t emptyCount() const { return std::ranges::count(values, ""); }
    /// Spreadsheets pad a title with delimiters to the table's width.
    bool isTitle() const {
        return std::all_of(values.begin() + 1, values.end(), std::mem_fn(&std::string::empty));
    }
};

// The first rows that are not blank, as one delimiter would split them.
struct CsvSample {
    char delimiter = ',';
    std::vector<SampleRow> rows;
    std::size_t width = 1; ///< The commonest.
    std::size_t agreeing = 0;

    CsvSample(const TextInput& input, char candidate) : delimiter(candidate) {
        CsvTokenizer tokenizer({delimiter, delimiter != ' '});
        std::map<std::size_t, std::size_t> widths;
        std::int64_t line = input.line();
        for (std::string_view text = input.window();
             !text.empty() && rows.size() < sampledRows &&
             tokenizer.scan(text, input.isLast()) == CsvTokenizer::Status::Whole;
             text.remove_prefix(tokenizer.size())) {
            if (!tokenizer.isBlank(text)) {
                rows.push_back(rowOf(tokenizer, text, line));
                if (const std::size_t size = tokenizer.fields().size(); ++widths[size] > agreeing) {
                    agreeing = widths[size];
                    width = size;
                }
            }
            line += tokenizer.lineBreaks();
        }
    }

    std::size_t firstWidth() const { return rows.empty() ? 0 : rows.front().values.size(); }

private:
    static SampleRow rowOf(const CsvTokenizer& tokenizer, std::string_view text, std::int64_t line) {
        SampleRow row{.line = line, .values = {}};
        for (const CsvField& field : tokenizer.fields()) {
            if (!row.values.empty()) {
                row.hasSpaces &= text[field.offset - (field.isQuoted ? 2 : 1)] == ' ';
            }
            row.values.emplace_back(trimmed(field.valueIn(text)));
        }
        return row;
    }
};

ValueShape shapeOf(std::string_view value) {
    return ValueShape::of(value, ValueSyntax::Bare, DecimalMark::Unstated);
}

bool isNumberOrTime(std::string_view value) {
    const ValueShape shape = shapeOf(value);
    return shape.has(ValueShape::Number | ValueShape::Time | ValueShape::CommaNumber) &&
           !shape.has(ValueShape::NonFinite);
}

// Excel's `sep=;`.
Result<std::optional<char>> takeSeparatorLine(TextInput& input) {
    const std::string_view start = input.window().substr(0, 8);
    std::string_view line = start.substr(0, start.find_first_of("\r\n"));
    if (line.size() == 7 && line.front() == '"' && line.back() == '"') {
        line = line.substr(1, 5);
    }
    if (line.size() != 5 || !equalsIgnoringCase(line.substr(0, 4), "sep=") || line.back() == '"') {
        return std::nullopt;
    }
    const char delimiter = line.back();
    TRY(input.skipLines(input.line()));
    return delimiter;
}

Result<CsvSample> detectDelimiter(const TextInput& input, char usual, std::optional<std::size_t> width) {
    const auto score = [&](const CsvSample& sample) {
        const bool isTable = sample.width > 1 && sample.agreeing * 2 > sample.rows.size();
        return std::tuple(sample.width > 1 && sample.width == width.value_or(sample.firstWidth()),
                          isTable ? sample.agreeing : 0, sample.firstWidth() > 1);
    };
    CsvSample best(input, usual);
    std::optional<char> rival;
    for (const char delimiter : {'\t', ',', ';', '|'}) {
        if (delimiter == usual || width == 1) {
            continue;
        }
        CsvSample sample(input, delimiter);
        // Names and values often hold the other three, and hardly ever a tab.
        if (score(sample) > score(best) ||
            (score(sample) == score(best) && delimiter == '\t' && std::get<0>(score(best)))) {
            best = std::move(sample);
            rival.reset();
        } else if (score(sample) == score(best) && std::get<0>(score(best)) && best.delimiter != '\t') {
            rival = delimiter;
        }
    }
    if (rival) {
        return input.failure(best.rows.front().line,
                             fmt::format(R"(both "{}" and "{}" could part the fields; set `delimiter`)",
                                         best.delimiter, *rival));
    }
    return best;
}

// A full row of words, over a column that holds only numbers or dates.
bool isSurelyHeader(const CsvSample& sample, std::size_t index) {
    if (std::ranges::any_of(sample.rows[index].values, isNumberOrTime)) {
        return false;
    }
    for (std::size_t column = 0; column < sample.width; ++column) {
        std::size_t typed = 0;
        std::size_t filled = 0;
        for (const SampleRow& row : std::span(sample.rows).subspan(index + 1)) {
            if (row.values.size() == sample.width && !row.values[column].empty()) {
                ++filled;
                typed += isNumberOrTime(row.values[column]) ? 1 : 0;
            }
        }
        if (typed > 0 && typed == filled) {
            return true;
        }
    }
    return false;
}

// Whether the rows above `index` can only be a title. They can also be the header of one column whose values
// hold the delimiter, or a header with unnamed columns.
bool isSurelyTitle(const CsvSample& sample, std::size_t index) {
    const auto above = std::span(sample.rows).first(index);
    if (!std::ranges::all_of(above, &SampleRow::isTitle)) {
        return false;
    }
    const SampleRow& header = sample.rows[index];
    const SampleRow& first = above.front();
    const bool isSetApart = header.line > above.back().line + 1 || above.back().values.front().empty();
    const bool couldBeName = std::ranges::all_of(first.values.front(), isWordByte);
    return isSetApart || (first.values.size() == 1 && !couldBeName && !header.hasSpaces);
}

Result<const SampleRow*> findHeader(const TextInput& input, const CsvSample& sample) {
    const SampleRow& first = sample.rows.front();
    const bool isNarrow = first.values.size() < sample.width;
    const bool isPadded = first.values.size() == sample.width && sample.width > 1 && first.isTitle();
    if (!isNarrow && !isPadded && (first.emptyCount() < 2 || first.values.size() > sample.width)) {
        return &first;
    }
    const auto above = std::span(sample.rows).first(std::min(sample.rows.size(), mostTitleRows + 1));
    const auto full = std::ranges::find_if(above, [&](const SampleRow& row) {
        return row.values.size() == sample.width && row.emptyCount() == 0;
    });
    if (full != above.end() && isSurelyHeader(sample, full - above.begin())) {
        if (isSurelyTitle(sample, full - above.begin())) {
            return &*full;
        }
        return input.failure(first.line,
                             fmt::format("the header seems to be line {}, not this one; set `skip: "
                                         "{}` if so, or `skip: {}` if not",
                                         full->line, full->line - 1, first.line - 1));
    }
    if (isPadded) {
        return input.failure(
            first.line, fmt::format("this looks like a title; set `skip` to the number of lines above the "
                                    "header, which is {} if this is it",
                                    first.line - 1));
    }
    return &first;
}

// Years and dates often name the later columns of a report, but not its first, and amounts never do.
bool looksLikeData(const SampleRow& row) {
    return isNumberOrTime(row.values.front()) ||
           std::ranges::any_of(row.values, [](const std::string& value) {
               return shapeOf(value).has(ValueShape::Fraction | ValueShape::Clock);
           });
}

} // namespace

Result<CsvLayout> findCsvLayout(TextInput& input, const SourceFile& file, const SourceSettings& settings,
                                std::optional<std::size_t> width) {
    std::optional<char> delimiter = TRY(takeSeparatorLine(input));
    delimiter = settings.delimiter ? settings.delimiter : delimiter;
    TRY(input.skipLines(settings.skip.value_or(0)));
    constexpr std::size_t largestSample = 4 << 20;
    while (!input.isLast() && input.window().size() < largestSample &&
           countLineBreaks(input.window()) <= static_cast<std::int64_t>(mostTitleRows)) {
        TRY(input.extend());
    }
    const CsvSample sample = delimiter
                                 ? CsvSample(input, *delimiter)
                                 : TRY(detectDelimiter(input, file.extension() == "tsv" ? '\t' : ',', width));
    CsvLayout layout{.dialect = {sample.delimiter}};
    if (width || sample.rows.empty()) {
        return layout;
    }
    const SampleRow& header = settings.skip ? sample.rows.front() : *TRY(findHeader(input, sample));
    if (!settings.header && looksLikeData(header)) {
        return input.failure(header.line, "this looks like data, not a header; set `header: false` and list "
                                          "`columns`, or `header: true` if these are the names");
    }
    if (&header != &sample.rows.front()) {
        log::warning("{}: the header is taken to be line {}, and what is above it for a title; set `skip: "
                     "{}` to confirm that",
                     file.name, header.line, header.line - 1);
    }
    TRY(input.skipLines(header.line - 1));
    layout.dialect.hasSpaceAfterDelimiter =
        header.values.size() > 1 && header.hasSpaces && sample.delimiter != ' ';
    layout.mayHaveTitle = header.values.size() < sample.width || header.values.size() == 1;
    return layout;
}

} // namespace penstock
