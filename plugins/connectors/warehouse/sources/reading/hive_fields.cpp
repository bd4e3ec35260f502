#include "plugins/connectors/warehouse/sources/reading/hive_fields.h"

#include "core/model/json.h"
#include "core/model/text.h"
#include "plugins/connectors/warehouse/sources/values/plain_function.h"

#include <QByteArray>

#include <algorithm>
#include <set>

namespace penstock {
namespace {

using Kind = HiveType::Kind;

// As DuckDB's cast from text takes bytes.
Result<std::string> blobText(const std::string& base64) {
    const auto bytes = QByteArray::fromBase64Encoding(QByteArray::fromStdString(base64),
                                                      QByteArray::AbortOnBase64DecodingErrors);
    if (!bytes) {
        return fail("{} is not base64, in which Hive writes binary; declare it a string", excerpt(base64));
    }
    std::string text;
    for (const char byte : *bytes) {
        text += fmt::format("\\x{:02X}", static_cast<unsigned char>(byte));
    }
    return text;
}

} // namespace

HiveFields::HiveFields(const SourceSettings& settings)
    : m_settings(settings), m_delimiters(settings.hiveDelimiters()) {}

std::size_t HiveFields::endOfPart(std::string_view raw, char delimiter) const {
    if (!m_settings.escape) {
        return std::min(raw.find(delimiter), raw.size());
    }
    std::size_t end = 0;
    while (end < raw.size() && raw[end] != delimiter) {
        end += raw[end] == *m_settings.escape ? 2 : 1;
    }
    return std::min(end, raw.size());
}

void HiveFields::split(std::string_view raw, std::size_t level, std::vector<std::string_view>& parts) const {
    parts.clear();
    for (;;) {
        const std::size_t end = endOfPart(raw, m_delimiters[level]);
        parts.push_back(raw.substr(0, end));
        if (end == raw.size()) {
            return;
        }
        raw.remove_prefix(end + 1);
    }
}

bool HiveFields::isNull(std::string_view raw, const HiveType& type) const {
    return raw == "\\N" || std::ranges::contains(m_settings.nulls, raw) ||
           (raw.empty() && type.kind == Kind::Plain && type.plain.kind != ColumnType::Kind::String);
}

void HiveFields::appendUnescaped(std::string_view raw, std::string& text) const {
    // An escape with nothing after it stands for itself.
    for (std::size_t at = 0;
         m_settings.escape && (at = raw.find(*m_settings.escape)) != raw.npos && at + 1 < raw.size();
         raw.remove_prefix(at + 2)) {
        const char escaped = raw[at + 1];
        text.append(raw.substr(0, at)).push_back(escaped == 'n' ? '\n' : escaped == 'r' ? '\r' : escaped);
    }
    text.append(raw);
}

Result<std::string> HiveFields::toJson(std::string_view raw, const HiveType& type, std::size_t level) const {
    if (isNull(raw, type)) {
        return "null";
    }
    if (type.parts.empty()) {
        return leafToJson(raw, type);
    }
    if (level + (type.kind == Kind::Map ? 1 : 0) >= m_delimiters.size()) {
        return fail("its type nests deeper than Hive's {} delimiters reach", m_delimiters.size());
    }
    std::vector<std::string_view> parts;
    if (!raw.empty() || type.kind == Kind::Struct) {
        split(raw, level, parts);
    }
    if (type.kind != Kind::Array) {
        return type.kind == Kind::Map ? mapToJson(parts, type, level) : structToJson(parts, type, level);
    }
    std::vector<std::string> items;
    for (const std::string_view part : parts) {
        items.push_back(TRY(toJson(part, type.parts.front(), level + 1)));
    }
    return "[" + join(items, ",") + "]";
}

Result<std::string> HiveFields::leafToJson(std::string_view raw, const HiveType& type) const {
    std::string text;
    appendUnescaped(raw, text);
    const DeclaredValue declared{type.plain, m_settings.notation, m_settings.zone};
    return toText(Json(TRY(type.kind == Kind::Binary ? blobText(text) : checkedText(text, declared))));
}

Result<std::string> HiveFields::mapToJson(std::span<const std::string_view> entries, const HiveType& type,
                                          std::size_t level) const {
    std::vector<std::string> items;
    std::set<std::string> keys;
    for (const std::string_view entry : entries) {
        const std::size_t end = endOfPart(entry, m_delimiters[level + 1]);
        const std::string key = TRY(toJson(entry.substr(0, end), type.parts[0]));
        // Hive would drop these entries.
        if (key == "null" || !keys.insert(key).second) {
            return key == "null" ? fail("a map has a NULL key")
                                 : fail("a map has the key {} twice", excerpt(entry.substr(0, end)));
        }
        const std::string value =
            end == entry.size() ? "null" : TRY(toJson(entry.substr(end + 1), type.parts[1], level + 2));
        items.push_back(fmt::format("{}:{}", key, value));
    }
    return "{" + join(items, ",") + "}";
}

Result<std::string> HiveFields::structToJson(std::span<const std::string_view> fields, const HiveType& type,
                                             std::size_t level) const {
    if (fields.size() > type.parts.size()) {
        return fail("a struct has {} fields, but its type lists {}", fields.size(), type.parts.size());
    }
    std::vector<std::string> items;
    for (const HiveType& field : type.parts) {
        const std::string value =
            items.size() < fields.size() ? TRY(toJson(fields[items.size()], field, level + 1)) : "null";
        items.push_back(fmt::format("\"{}\":{}", field.fieldName, value));
    }
    return "{" + join(items, ",") + "}";
}

} // namespace penstock
