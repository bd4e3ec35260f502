#include "core/model/text.h"
#include "plugins/connectors/database/server_sql.h"
#include "plugins/connectors/mysql/mysql_driver.h"

namespace penstock {
namespace {

using Kind = ColumnType::Kind;
using Token = SqlToken::Kind;

std::pair<Token, std::size_t> firstToken(std::string_view sql) {
    const char c = sql.front();
    if (c == '\'' || c == '"' || c == '`') {
        return {c == '`' ? Token::QuotedName : Token::String, quotedLength(sql, 0, c != '`')};
    }
    if (c == '#' ||
        (sql.starts_with("--") && (sql.size() == 2 || std::string_view(" \t\r\n").contains(sql[2])))) {
        return {Token::Comment, sql.find('\n')};
    }
    if (sql.starts_with("/*")) {
        // The server runs what is in these.
        const bool isCode = sql.starts_with("/*!") || sql.starts_with("/*M!");
        return {isCode ? Token::SpecialString : Token::Comment, std::min(sql.find("*/", 2), sql.size()) + 2};
    }
    if (isWordByte(c)) {
        return {Token::Word, std::ranges::find_if_not(sql, isWordByte) - sql.begin()};
    }
    const auto spaces = sql.find_first_not_of(" \t\r\n\f");
    return spaces != 0 ? std::pair(Token::Space, spaces) : std::pair(Token::Symbol, std::size_t{1});
}

/// For the `sql_mode` that our sessions set, in which a backslash escapes and double quotes make a string.
class MysqlDialect final : public Dialect {
public:
    std::vector<SqlToken> lex(std::string_view sql) const override {
        std::vector<SqlToken> tokens;
        while (!sql.empty()) {
            const auto [kind, length] = firstToken(sql);
            sql.remove_prefix(tokens.emplace_back(kind, sql.substr(0, length)).text.size());
        }
        return tokens;
    }

    std::string escapeString(std::string_view text) const override {
        std::string escaped;
        for (const char c : text) {
            if (c == '\\' || c == '\'' || c == '"' || c == '\0') {
                escaped += '\\';
            }
            escaped += c == '\0' ? '0' : c;
        }
        return escaped;
    }

    std::string escapeName(std::string_view text) const override { return replaceAll(text, "`", "``"); }
    std::string quoteName(std::string_view name) const override { return '`' + escapeName(name) + '`'; }

    std::string literal(const SqlValue& value) const override {
        switch (value.type) {
        case SqlValue::Type::Integer:
            return fmt::format("CAST({} AS SIGNED)", quoteString(value.text));
        case SqlValue::Type::Instant:
            return instantOf(quoteString(value.text));
        default:
            return Dialect::literal(value);
        }
    }

    std::string cast(std::string_view value, const ColumnType& type) const override {
        switch (type.kind) {
        case Kind::String:
            return fmt::format("(CONVERT({} USING utf8mb4) COLLATE {})", value, exactCollation);
        case Kind::Timestamp:
        case Kind::TimestampTz:
            return fmt::format("CAST({} AS DATETIME(6))", value);
        default:
            return Dialect::cast(value, type);
        }
    }

    std::string tryCast(std::string_view text, const ColumnType& type) const override {
        return guardedCast(*this, text, type);
    }

    // A cast would drop the offset.
    std::string instantOf(std::string_view text) const override {
        return fmt::format(
            "CAST(CASE WHEN {0} LIKE '%Z' THEN CONVERT_TZ(LEFT({0}, LENGTH({0}) - 1), '+00:00', @@time_zone) "
            "WHEN {0} REGEXP ':.*[-+]..:..$' THEN CONVERT_TZ(LEFT({0}, LENGTH({0}) - 6), RIGHT({0}, 6), "
            "@@time_zone) ELSE CAST({0} AS DATETIME(6)) END AS DATETIME(6))",
            text);
    }

    std::string isNaN(std::string_view /*number*/) const override { return "FALSE"; }

    std::string matches(std::string_view text, std::string_view regex) const override {
        // Here `$` would also match before a last line break, and classes would take in all of Unicode.
        static constexpr auto respellings =
            std::to_array<Respelling>({{"$", "\\z", "", 'm'},
                                       {"\\d", "[0-9]", "0-9"},
                                       {"\\D", "[^0-9]"},
                                       {"\\w", "[0-9A-Za-z_]", "0-9A-Za-z_"},
                                       {"\\W", "[^0-9A-Za-z_]"},
                                       {"\\s", R"([\t\n\f\r ])", R"(\t\n\f\r )"},
                                       {"\\S", R"([^\t\n\f\r ])"}});
        return fmt::format("({} REGEXP {})", cast(text, {}), quoteString(respelt(regex, respellings)));
    }

    // UNIX_TIMESTAMP knows only the years 1970 to 2038.
    std::string epochMillis(std::string_view instant) const override {
        return fmt::format(
            "(1000 * COALESCE(NULLIF(UNIX_TIMESTAMP({0}), 0), TIMESTAMPDIFF(SECOND, '1970-01-01', {0}), 0))",
            instant);
    }

    std::string digest(std::span<const std::string> values) const override {
        std::vector<std::string> bytes;
        for (const std::string& value : values) {
            bytes.push_back(fmt::format("CAST({} AS BINARY)", value));
        }
        return fmt::format("UNHEX(MD5(CONCAT_WS(x'1f', {})))", join(bytes, ", "));
    }

    std::string countTaken(std::string_view integer, std::int64_t /*low*/,
                           std::int64_t /*high*/) const override {
        return fmt::format("count(DISTINCT {})", integer);
    }
};

} // namespace

const Dialect& mysqlDialect() {
    static const MysqlDialect dialect;
    return dialect;
}

} // namespace penstock
