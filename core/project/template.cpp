#include "core/project/template.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

struct Rendered {
    SqlValue value;
    bool isName = false;
};

std::vector<std::string_view> findTemplates(std::string_view text) {
    std::vector<std::string_view> found;
    while (const auto next = firstTemplate(text)) {
        found.push_back(*next);
        text = {next->end(), text.end()};
    }
    return found;
}

Result<SqlValue> timeValue(bool isDate, std::string_view offsetText, const std::string& format,
                           const TemplateValues& values) {
    if (!offsetText.empty() && offsetText.front() != '+' && offsetText.front() != '-') {
        return invalid("an offset starts with + or -, and a format with |");
    }
    const Duration offset = offsetText.empty() ? 0ms : TRY(parseOffset(offsetText));
    if (!isDate) {
        const Instant instant = shifted(values.slot, offset, values.zone);
        return format.empty() ? SqlValue{SqlValue::Type::Instant, formatInstant(instant, values.zone)}
                              : SqlValue{SqlValue::Type::String, cctz::format(format, instant, values.zone)};
    }
    if (offset % 24h != 0ms) {
        return invalid("a date moves by whole days; for hours, use slot");
    }
    const Date date = values.date + offset / 24h;
    return format.empty() ? SqlValue{SqlValue::Type::Date, formatDate(date)}
                          : SqlValue{SqlValue::Type::String,
                                     cctz::format(format, startOfDay(date, values.zone), values.zone)};
}

Result<SqlValue> namedValue(std::string_view name, const TemplateValues& values) {
    if (const auto found = values.named.find(name); found != values.named.end()) {
        return SqlValue{SqlValue::Type::String, found->second};
    }
    if (values.assumeParams && name.starts_with("params.")) {
        return SqlValue{SqlValue::Type::String, "x"};
    }
    if (constexpr std::string_view prefix = "tasks."; name.starts_with(prefix) && values.checkOutput) {
        TRY(values.checkOutput(name.substr(prefix.size())));
        return SqlValue{SqlValue::Type::String, "x"};
    }
    auto choices = keysOf(values.named);
    choices.insert(choices.begin(), {"date", "slot"});
    return invalid("{} is not defined{}", excerpt(name), suggestion(name, choices));
}

Result<Rendered> evaluateBody(std::string_view body, const TemplateValues& values) {
    if (body.size() >= 2 && body.starts_with('"') && body.ends_with('"')) {
        return Rendered{{SqlValue::Type::String, std::string(body.substr(1, body.size() - 2))}};
    }
    const auto pieces = split(body, '|');
    bool isName = false;
    std::string format;
    for (const auto piece : std::span(pieces).subspan(1)) {
        const auto filter = trimmed(piece);
        if (filter == "ident" && !isName) {
            isName = true;
        } else if (filter.contains('%') && format.empty()) {
            format = filter;
        } else {
            return invalid("after | comes a format like %Y%m%d, or ident, not {}", excerpt(filter));
        }
    }
    const auto subject = trimmed(pieces.front());
    const std::string_view word(subject.begin(), std::ranges::find_if_not(subject, isWordByte));
    if (word == "date" || word == "slot") {
        return Rendered{TRY(timeValue(word == "date", trimmed(subject.substr(word.size())), format, values)),
                        isName};
    }
    Rendered rendered{TRY(namedValue(subject, values)), isName};
    if (!format.empty()) {
        return invalid("only date and slot take a format");
    }
    return rendered;
}

Result<Rendered> evaluate(std::string_view text, const TemplateValues& values) {
    if (!text.ends_with("}}")) {
        return invalid("a template is not closed with }}}} on its line; for the braces themselves, write "
                       "{{{{ \"{{{{\" }}}}");
    }
    return evaluateBody(trimmed(text.substr(2, text.size() - 4)), values).within(printable(text));
}

bool endsInEscape(std::string_view sql, const Dialect& dialect) {
    const std::size_t backslashes = sql.size() - (sql.find_last_not_of('\\') + 1);
    return backslashes % 2 == 1 && dialect.escapeString("\\").size() > 1;
}

Result<std::string> sqlFor(std::string_view text, SqlToken::Kind place, bool touchesWord,
                           const TemplateValues& values, const Dialect& dialect) {
    if (place == SqlToken::Kind::Comment) {
        return std::string(text);
    }
    const Rendered rendered = TRY(evaluate(text, values));
    if (place == SqlToken::Kind::String) {
        return dialect.escapeString(rendered.value.text);
    }
    if (place == SqlToken::Kind::QuotedName) {
        return dialect.escapeName(rendered.value.text);
    }
    if (place == SqlToken::Kind::SpecialString) {
        return invalid("{}: a template cannot stand in an E'…' or $$…$$ string; use plain quotes", text);
    }
    if (touchesWord) {
        return invalid("{0}: a value cannot be joined to the SQL beside it; put all of it in quotes, as in "
                       "\"name_{0}\" or 'text_{0}'",
                       text);
    }
    return rendered.isName ? dialect.quoteName(rendered.value.text) : dialect.literal(rendered.value);
}

} // namespace

TemplateValues TemplateValues::of(const RunContext& run) {
    return TemplateValues{.date = run.date, .slot = run.slot, .zone = run.zone}.with("params.", run.params);
}

TemplateValues TemplateValues::with(std::string_view prefix, const Params& values) && {
    for (const auto& [name, value] : values) {
        named[std::string(prefix) + name] = value;
    }
    return std::move(*this);
}

std::optional<std::string_view> firstTemplate(std::string_view text) {
    for (auto open = text.find("{{"); open != std::string_view::npos; open = text.find("{{", open + 1)) {
        // Other uses of braces, such as {{1,2},{3,4}}, {{"a":1}} and {{.ID}}, are text.
        const auto start = text.find_first_not_of(" \t", open + 2);
        if (start == std::string_view::npos ||
            !(isLetter(text[start]) || (text[start] == '"' && start > open + 2))) {
            continue;
        }
        const auto close = text.find("}}", start);
        const bool isClosed = close != std::string_view::npos &&
                              text.substr(start, close - start).find('\n') == std::string_view::npos;
        return text.substr(open, isClosed ? close + 2 - open : 2);
    }
    return std::nullopt;
}

std::string escapeForGlob(std::string_view text) {
    std::string escaped;
    for (const char c : text) {
        if (std::string_view("\\*?[]{},~").contains(c)) {
            escaped += '\\';
        }
        escaped += c;
    }
    return escaped;
}

Result<std::string> renderText(std::string_view text, const TemplateValues& values, const Escape& escape) {
    std::string result;
    const char* done = text.begin();
    for (const auto found : findTemplates(text)) {
        const std::string value = TRY(evaluate(found, values)).value.text;
        result.append(done, found.begin()).append(escape ? escape(value) : value);
        done = found.end();
    }
    return result.append(done, text.end());
}

Result<std::string> renderSql(std::string_view sql, const TemplateValues& values, const Dialect& dialect) {
    // The SQL is lexed with its templates blanked out, to learn what each one stands in.
    constexpr char blank = '\x01';
    const auto templates = findTemplates(sql);
    std::string skeleton(sql);
    for (const auto found : templates) {
        std::fill_n(skeleton.begin() + (found.begin() - sql.begin()), found.size(), blank);
    }
    const auto joins = [&](std::size_t at) {
        return at < skeleton.size() &&
               (isWordByte(skeleton[at]) || std::string_view("\x01'\"&$").contains(skeleton[at]));
    };

    const auto tokens = dialect.lex(skeleton);
    auto token = tokens.begin();
    bool followsSpecialString = false;
    std::string result;
    const char* done = sql.begin();
    for (const auto found : templates) {
        const std::size_t at = found.begin() - sql.begin();
        for (; token->text.end() <= skeleton.data() + at; ++token) {
            followsSpecialString =
                token->isCode() ? token->kind == SqlToken::Kind::SpecialString : followsSpecialString;
        }
        // A literal that follows such a string would continue it.
        const bool continuesString = followsSpecialString && token->kind == SqlToken::Kind::Symbol;
        const auto place = continuesString ? SqlToken::Kind::SpecialString : token->kind;
        if (place == SqlToken::Kind::String && endsInEscape(sql.substr(0, at), dialect)) {
            return invalid("{}: the backslash before it would escape its value; write two", found);
        }
        result.append(done, found.begin());
        result += TRY(sqlFor(found, place, joins(at - 1) || joins(at + found.size()), values, dialect));
        done = found.end();
    }
    return result.append(done, sql.end());
}

Result<SqlValue> renderValue(const Setting& scalar, const TemplateValues& values) {
    if (firstTemplate(scalar.text) == scalar.text) {
        return TRY(evaluate(scalar.text, values)).value;
    }
    return SqlValue{scalar.isBareInteger() ? SqlValue::Type::Integer : SqlValue::Type::String,
                    TRY(renderText(scalar.text, values))};
}

} // namespace penstock
