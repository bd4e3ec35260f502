#include "plugins/counters/events/delimited_fields.h"

#include "core/model/log.h"
#include "core/model/text.h"

#include <simdjson.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace penstock::counters {

std::optional<DelimitedFields> DelimitedFields::of(const CounterSettings& settings,
                                                   std::string_view firstLine, const Fields& wanted) {
    const Setting& entry = settings.entry;
    const bool isStated = entry["format"] || entry["delimiter"] || entry["columns"];
    if (isStated ? entry["format"].text == "jsonl" : firstLine.starts_with('{')) {
        return std::nullopt;
    }
    const std::string delimiters = entry["delimiter"].textOr(entry["format"].text == "tsv" ? "\t" : ",\t;|");
    std::optional<DelimitedFields> chosen;
    for (const char delimiter : delimiters) {
        DelimitedFields fields(delimiter);
        fields.split(firstLine);
        fields.m_columns = entry["columns"]
                               ? entry["columns"].texts()
                               : fields.m_values | std::views::transform(trimmed) |
                                     std::views::transform(validUtf8) | std::ranges::to<std::vector>();
        for (const std::string& name : wanted.names) {
            // The archive spells it as the settings do, so that it can be counted again.
            if (const auto place = fields.m_places.emplace_back(fields.placeOf(name))) {
                fields.m_columns[*place] = name;
            }
        }
        if (fields.placeOf(settings.time) && fields.placeOf(settings.key) &&
            fields.m_values.size() == fields.m_columns.size()) {
            fields.warnOfMissing(settings, wanted);
            return fields;
        }
        if (isStated && !chosen) {
            chosen = std::move(fields);
        }
    }
    return chosen;
}

// No error, since one log may well have what another lacks.
void DelimitedFields::warnOfMissing(const CounterSettings& settings, const Fields& wanted) const {
    thread_local std::set<std::string> told;
    for (const auto& [name, place] : std::views::zip(wanted.names, m_places)) {
        if (!place && told.insert(settings.name + " " + name).second) {
            log::warning("a log of {} has no column {}{}", settings.name, excerpt(name),
                         suggestion(name, m_columns));
        }
    }
}

std::optional<std::size_t> DelimitedFields::placeOf(std::string_view name) const {
    auto found = std::ranges::find(m_columns, name);
    if (found == m_columns.end()) {
        found = std::ranges::find_if(m_columns,
                                     [&](const std::string& one) { return equalsIgnoringCase(one, name); });
    }
    return found != m_columns.end() ? std::optional(found - m_columns.begin()) : std::nullopt;
}

bool DelimitedFields::split(std::string_view line) {
    m_values.clear();
    m_line = line;
    if (m_tokenizer.scan(line, true) != CsvTokenizer::Status::Whole || m_tokenizer.size() < line.size()) {
        // Most programs that write tabs know nothing of quotes.
        m_values = m_delimiter == '\t' && !line.contains('\r') ? penstock::split(m_line, '\t')
                                                               : std::vector<std::string_view>();
        return !m_values.empty();
    }
    for (const CsvField& field : m_tokenizer.fields()) {
        const std::string_view value(m_line.data() + field.offset,
                                     field.hasDoubledQuotes ? field.unescapeIn(m_line.data()) : field.size);
        m_values.push_back(field.isQuoted ? value : trimmed(value));
    }
    return true;
}

Result<bool> DelimitedFields::read(std::string_view line, Fields& fields) {
    if (!simdjson::validate_utf8(line)) {
        return invalid("it is not UTF-8");
    }
    if (!split(line)) {
        return invalid("it has a quote or a carriage return out of place; each event must be one line");
    }
    if (std::ranges::all_of(m_values, &std::string_view::empty) ||
        std::ranges::equal(m_values, m_columns, equalsIgnoringCase)) {
        return false;
    }
    if (m_values.size() != m_columns.size()) {
        return invalid("it has {}, and its file has {}", counted(std::ssize(m_values), "field"),
                       counted(std::ssize(m_columns), "column"));
    }
    for (auto&& [place, value] : std::views::zip(m_places, fields.values)) {
        value = place ? m_values[*place] : "";
    }
    return true;
}

void DelimitedFields::appendJson(TextBuffer& out) const {
    char separator = '{';
    for (const auto& [column, value] : std::views::zip(m_columns, m_values)) {
        out.append(std::exchange(separator, ','));
        out.appendJsonString(column);
        out.append(':');
        out.appendJsonString(value);
    }
    out.append('}');
}

} // namespace penstock::counters
