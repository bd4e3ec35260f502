#include "app/output/rows.h"

#include "app/output/console.h"
#include "app/output/text_table.h"

#include <set>

namespace penstock {
namespace {

// Calls `addRow` for each row and prints what `take` gives after each batch. Nothing is printed before the
// first batch has come, so a query that fails at once leaves no header behind.
template <typename AddRow, typename Take>
Result<void> stream(BatchReader& reader, AddRow addRow, Take take) {
    while (const auto batch = TRY(reader.next())) {
        for (std::int64_t row = 0; row < batch->rowCount(); ++row) {
            addRow(*batch, row);
        }
        TRY(printResult(take()));
    }
    return printResult(take());
}

std::string_view takeText(TextBuffer& buffer) {
    const std::string_view text = buffer.view();
    buffer.clear();
    return text;
}

Result<void> printTable(BatchReader& reader) {
    std::vector<std::string> names;
    std::vector<bool> areNumbers;
    for (const Column& column : reader.columns()) {
        names.push_back(column.name);
        areNumbers.push_back(column.codec.isNumber());
    }
    TextTable table(std::move(names), std::move(areNumbers));
    const auto addRow = [&](const Batch& batch, std::int64_t row) {
        std::vector<std::string> cells;
        for (auto& text : textRow(reader.columns(), batch, row)) {
            cells.push_back(std::move(text).value_or("NULL"));
        }
        table.add(std::move(cells));
    };
    return stream(reader, addRow, [&] { return table.take(); });
}

void appendCsvField(std::string_view text, TextBuffer& out) {
    const auto isSpecial = [](char c) { return c == ',' || c == '"' || c == '\n' || c == '\r'; };
    if (text.empty() || std::ranges::any_of(text, isSpecial)) {
        out.append('"' + replaceAll(text, "\"", "\"\"") + '"');
    } else {
        out.append(text);
    }
}

Result<void> printCsv(BatchReader& reader) {
    const auto& columns = reader.columns();
    TextBuffer out;
    TextBuffer field;
    for (const Column& column : columns) {
        appendCsvField(column.name, out);
        out.append(&column == &columns.back() ? '\n' : ',');
    }
    const auto addRow = [&](const Batch& batch, std::int64_t row) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
            if (!columns[i].codec.isNull(batch.column(i), row)) {
                columns[i].codec.appendText(batch.column(i), row, field);
                appendCsvField(takeText(field), out);
            }
            out.append(i + 1 == columns.size() ? '\n' : ',');
        }
    };
    return stream(reader, addRow, [&] { return takeText(out); });
}

Result<void> printJsonLines(BatchReader& reader) {
    const auto& columns = reader.columns();
    TextBuffer out;
    std::vector<std::string> labels;
    std::set<std::string_view> names;
    for (const Column& column : columns) {
        if (!names.insert(column.name).second) {
            return invalid(
                "two columns are named {}, and a JSON object would keep only one; rename one with AS",
                excerpt(column.name));
        }
        out.appendJsonString(column.name);
        labels.push_back(fmt::format("{}{}:", labels.empty() ? '{' : ',', takeText(out)));
    }
    const auto addRow = [&](const Batch& batch, std::int64_t row) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
            out.append(labels[i]);
            columns[i].codec.appendJson(batch.column(i), row, out);
        }
        out.append("}\n");
    };
    return stream(reader, addRow, [&] { return takeText(out); });
}

} // namespace

Result<void> printRows(BatchReader& reader, RowFormat format) {
    if (reader.columns().empty()) {
        return {};
    }
    switch (format) {
    case RowFormat::Csv:
        return printCsv(reader);
    case RowFormat::Jsonl:
        return printJsonLines(reader);
    case RowFormat::Table:
        break;
    }
    return printTable(reader);
}

} // namespace penstock
