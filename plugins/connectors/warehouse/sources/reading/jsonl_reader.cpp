#include "plugins/connectors/warehouse/sources/reading/jsonl_reader.h"

#include "core/model/text.h"
#include "core/parsing/json_syntax.h"

#include <algorithm>

namespace penstock {
namespace {

namespace ondemand = simdjson::ondemand;

class JsonlReader final : public TextReader {
public:
    JsonlReader(TextInput input, const SourceSettings& settings)
        : m_input(std::move(input)), m_settings(settings) {}

    Result<bool> read(TextBlock& block) override {
        block.reset(m_columns);
        while (!block.isFull() && (!m_input.isLast() || !m_input.window().empty())) {
            const std::string_view text = m_input.window();
            const auto end = text.find('\n');
            if (end == std::string_view::npos && !m_input.isLast()) {
                TRY(m_input.extend());
                continue;
            }
            m_line = trimmed(text.substr(0, end));
            if (!m_line.empty()) {
                TRY(addRow(block));
            }
            m_input.consume(end == std::string_view::npos ? text.size() : end + 1, 1);
        }
        for (TextColumn& column : block.columns) {
            column.cells.resize(block.rowCount());
        }
        return block.isFull();
    }

private:
    struct Key {
        std::string text;
        bool keepsQuotes = false; ///< It is declared `json`.
        std::size_t next = 0;     ///< The column that last followed it.
    };

    Result<void> addRow(TextBlock& block) {
        if (m_line.front() != '{' || (m_line == "{" && m_columns.empty())) {
            return notAnObject();
        }
        ondemand::document document;
        ondemand::object object;
        TRY(check(m_parser.iterate(m_line.data(), m_line.size(), m_line.size() + TextInput::padding)
                      .get(document)));
        TRY(check(document.get_object().get(object)));
        const std::size_t row = block.rowCount();
        block.lines.push_back(m_input.line());
        std::optional<std::size_t> previous;
        for (auto field : object) {
            std::string_view key;
            ondemand::value value;
            TRY(check(field.unescaped_key().get(key)));
            TRY(check(field.value().get(value)));
            // Lines mostly repeat their keys in the same order.
            std::size_t column = previous ? m_keys[*previous].next : 0;
            if (column >= m_keys.size() || m_keys[column].text != key) {
                column = TRY(columnOf(key, block));
                if (previous) {
                    m_keys[*previous].next = column;
                }
            }
            previous = column;
            std::vector<TextCell>& cells = block.columns[column].cells;
            if (cells.size() > row) {
                return failure(fmt::format("the key {} is here twice; SQL ignores case", excerpt(key)));
            }
            cells.resize(row);
            TRY(check(takeValue(document, value, m_keys[column], block.text, cells.emplace_back())));
        }
        return isAtEnd(document) ? Result<void>()
                                 : failure("text follows the object; put one object on each line");
    }

    simdjson::error_code takeValue(ondemand::document& document, ondemand::value& value, const Key& key,
                                   std::string& store, TextCell& cell) const {
        std::string_view text = jsonToken(value);
        ValueSyntax syntax = ValueSyntax::JsonLiteral;
        if (text.starts_with('"') && !key.keepsQuotes) {
            SIMDJSON_TRY(value.get_string().get(text));
            if (std::ranges::find(m_settings.nulls, text) != m_settings.nulls.end()) {
                return simdjson::SUCCESS;
            }
            syntax = ValueSyntax::JsonString;
        } else {
            SIMDJSON_TRY(checkJsonValue(value));
            if (text == "null") {
                return simdjson::SUCCESS;
            }
            if (text == "{" || text == "[") {
                const char* end = nullptr;
                SIMDJSON_TRY(document.current_location().get(end));
                text = trimmed({text.data(), end});
                syntax = ValueSyntax::JsonNested;
            }
        }
        cell = TextCell(store.size(), text.size(), syntax);
        store += text;
        return simdjson::SUCCESS;
    }

    Result<std::size_t> columnOf(std::string_view key, TextBlock& block) {
        const std::string_view name = key.empty() ? "unnamed" : key;
        const auto [entry, isNew] = m_columnsByName.try_emplace(toLower(name), m_columns.size());
        if (!isNew) {
            return entry->second;
        }
        if (m_columns.size() == mostTextColumns) {
            return failure(
                fmt::format("the file has more than the limit of {} keys", grouped(mostTextColumns)));
        }
        if (key.contains('\0')) {
            return failure(fmt::format("the key {} holds a NUL, which no column's name can", excerpt(key)));
        }
        const auto declared = m_settings.declared(name);
        m_keys.push_back({std::string(key), declared && declared->type.kind == ColumnType::Kind::Json});
        m_columns.push_back({std::string(name)});
        block.columns.push_back(m_columns.back());
        return entry->second;
    }

    Result<void> check(simdjson::error_code error) const {
        if (error == simdjson::SUCCESS) [[likely]] {
            return {};
        }
        if (error == simdjson::DEPTH_ERROR) {
            return failure(fmt::format("values are nested deeper than the limit of {}", deepestJson));
        }
        return failure("this line is not valid JSON: " + excerpt(m_line));
    }

    Failure notAnObject() const {
        if (m_columns.empty() && (m_line.front() == '[' || m_line == "{")) {
            return failure(
                fmt::format("the file holds {}, but a source needs JSON Lines: one whole object on "
                            "each line",
                            m_line == "{" ? "an object over several lines" : "a JSON array"));
        }
        return failure("this line is not a JSON object: " + excerpt(m_line));
    }

    Failure failure(std::string_view message) const { return m_input.failure(m_input.line(), message); }

    TextInput m_input;
    const SourceSettings& m_settings;
    ondemand::parser m_parser;
    std::string_view m_line;
    std::vector<TextColumn> m_columns;
    std::vector<Key> m_keys;
    std::unordered_map<std::string, std::size_t> m_columnsByName; ///< In lower case.
};

} // namespace

Result<std::unique_ptr<TextReader>> openJsonl(TextInput input, const SourceSettings& settings) {
    TRY(input.skipLines(settings.skip.value_or(0)));
    return std::make_unique<JsonlReader>(std::move(input), settings);
}

} // namespace penstock
