#include "plugins/connectors/warehouse/sources/reading/hive_text_reader.h"

#include "core/model/log.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/reading/hive_fields.h"

#include <algorithm>

namespace penstock {
namespace {

class HiveTextReader final : public TextReader {
public:
    HiveTextReader(TextInput input, const SourceFile& file, const SourceSettings& settings)
        : m_input(std::move(input)), m_syntax(settings) {
        for (const std::string& name : settings.storedNames(file.partition)) {
            m_columns.push_back({name});
            m_types.push_back(settings.declaredTypes.at(toLower(name)));
        }
    }

    Result<bool> read(TextBlock& block) override {
        block.reset(m_columns);
        while (!block.isFull()) {
            const std::int64_t number = m_input.line();
            const auto line = TRY(m_input.takeLine());
            if (!line) {
                return false;
            }
            if (const auto added = addRow(*line, number, block); !added) {
                return m_input.failure(number, added.error().message);
            }
        }
        return true;
    }

private:
    Result<void> addRow(std::string_view line, std::int64_t number, TextBlock& block) {
        m_syntax.split(line, 0, m_fields);
        if (m_fields.size() > m_columns.size()) {
            return fail("this row has {} fields, but `columns` lists {}; list them all, or set `escape` if "
                        "values hold the delimiter",
                        m_fields.size(), m_columns.size());
        }
        if (m_fields.size() < m_columns.size() && !std::exchange(m_hasShortRow, true)) {
            warnOfShortRow(number);
        }
        block.lines.push_back(number);
        for (std::size_t i = 0; i < m_columns.size(); ++i) {
            const std::size_t start = block.text.size();
            ValueSyntax syntax = ValueSyntax::Null;
            if (i < m_fields.size() && !m_syntax.isNull(m_fields[i], m_types[i])) {
                syntax = TRY(appendValue(i, block.text));
            }
            block.columns[i].cells.emplace_back(start, block.text.size() - start, syntax);
        }
        return {};
    }

    Result<ValueSyntax> appendValue(std::size_t column, std::string& text) const {
        if (m_types[column].kind == HiveType::Kind::Plain) {
            m_syntax.appendUnescaped(m_fields[column], text);
            return ValueSyntax::Bare;
        }
        const auto json = m_syntax.toJson(m_fields[column], m_types[column]);
        if (!json || json->size() > TextCell::largestSize) {
            return fail("column {}: {}", excerpt(m_columns[column].name),
                        json ? "the value is too large" : json.error().message);
        }
        text += *json;
        return ValueSyntax::JsonNested;
    }

    // That is right for a file from before a column was added, and it is also how a wrong delimiter looks.
    void warnOfShortRow(std::int64_t line) const {
        const std::string note = fmt::format(
            "this row has {}, but `columns` lists {}; in it and any like it the rest are NULL, as in Hive{}",
            counted(std::ssize(m_fields), "field"), m_columns.size(),
            m_fields.size() == 1 ? "; if the table has its own delimiter, set `delimiter`" : "");
        log::warning("{}", m_input.failure(line, note).error().message);
    }

    TextInput m_input;
    HiveFields m_syntax;
    std::vector<TextColumn> m_columns;
    std::vector<HiveType> m_types;
    std::vector<std::string_view> m_fields;
    bool m_hasShortRow = false;
};

} // namespace

Result<std::unique_ptr<TextReader>> openHiveText(TextInput input, const SourceFile& file,
                                                 const SourceSettings& settings) {
    TRY(input.skipLines(settings.skip.value_or(0)));
    return std::make_unique<HiveTextReader>(std::move(input), file, settings);
}

} // namespace penstock
