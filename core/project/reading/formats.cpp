#include "core/project/reading/formats.h"

#include "core/model/file_url.h"
#include "core/model/hive_type.h"
#include "core/model/limit.h"
#include "core/model/pace.h"
#include "core/project/counters.h"
#include "core/project/reading/monitor_formats.h"
#include "core/project/reading/rule_formats.h"
#include "core/project/reading/transfer_formats.h"
#include "core/schedule/due_time.h"
#include "core/schedule/timetable.h"

namespace penstock {
namespace {

using namespace std::chrono_literals;

template <typename T>
Result<void> passes(Result<T> result) {
    return result ? Result<void>() : Failure(result.error());
}

Result<void> checkName(const Formats& /*formats*/, const Setting& value) {
    constexpr std::size_t longest = 100;
    const std::string& text = value.text;
    const auto isAllowed = [](char c) { return isWordByte(c) || c == '-' || c == '.'; };
    if (text.empty() || text.size() > longest || !isWordByte(text[0]) ||
        !std::ranges::all_of(text, isAllowed)) {
        return invalid(
            "{} is not a name; use at most {} letters, digits, _, - and ., and start with neither - nor .",
            excerpt(text), longest);
    }
    return {};
}

Result<void> checkWord(const Formats& /*formats*/, const Setting& value) {
    const auto isAllowed = [](char c) { return isLetter(c) || isDigit(c) || c == '_'; };
    if (value.text.empty() || !std::ranges::all_of(value.text, isAllowed)) {
        return invalid("{} may hold only the letters A to Z, digits and _", excerpt(value.text));
    }
    return {};
}

Result<void> checkPositiveDuration(const Formats& /*formats*/, const Setting& value) {
    return TRY(parseDuration(value.text)) > 0ms ? Result<void>()
                                                : invalid("must be longer than 0; leave it out for none");
}

Result<void> checkRetention(const Formats& /*formats*/, const Setting& value) {
    return value.text == "forever" || parseDuration(value.text).value_or(0ms) > 0ms
               ? Result<void>()
               : invalid("{} is neither a duration like 14d nor `forever`", excerpt(value.text));
}

Result<void> checkArchivedCounter(const Formats& formats, const Setting& value) {
    TRY(requireCounter(formats.project, value.text));
    return formats.project.file()["counters"][value.text]["archive"]
               ? Result<void>()
               : invalid("the counter {} has no `archive` to compare with", value.text);
}

Result<void> checkDayOffset(const Formats& /*formats*/, const Setting& value) {
    return TRY(parseOffset(value.text)) % 24h == 0ms ? Result<void>()
                                                     : invalid("must be whole days, like -1d");
}

Result<void> checkTableOrQuery(const Formats& /*formats*/, const Setting& value) {
    return !value["table"] != !value["query"] ? Result<void>() : invalid("needs either `table` or `query`");
}

Result<void> checkServersOrSentinels(const Formats& /*formats*/, const Setting& value) {
    if (!value["servers"] == !value["sentinels"] || !value["sentinels"] != !value["masters"]) {
        return invalid("needs either `servers`, or `sentinels` and `masters`");
    }
    return {};
}

Result<void> checkDelimiter(const Formats& /*formats*/, const Setting& value) {
    if (value.text.size() != 1 || value.text.find_first_of("\"\r\n") == 0) {
        return invalid("must be one ASCII character other than a quote or a line break; a tab is \"\\t\" in "
                       "double quotes");
    }
    return {};
}

Result<void> checkAddress(const Formats& /*formats*/, const Setting& value) {
    const auto colon = value.text.rfind(':');
    const auto port = parseNumber<std::uint16_t>(std::string_view(value.text).substr(colon + 1));
    if (colon == std::string::npos || colon == 0 || port.value_or(0) == 0 ||
        value.text.find_first_of("/@ ") < colon) {
        return invalid("an address is written HOST:PORT, like 127.0.0.1:6379");
    }
    return {};
}

Result<void> checkListenAddress(const Formats& formats, const Setting& value) {
    return checkAddress(formats, Setting::scalar(value.text.ends_with(":0") ? value.text + "1" : value.text));
}

Result<void> checkPool(const Formats& formats, const Setting& value) {
    const Setting& pools = formats.project.file()["pools"];
    if (formats.checksReferences && pools.find(value.text) == nullptr) {
        return invalid("{} is not under `pools` in penstock.yaml{}", excerpt(value.text),
                       suggestion(value.text, pools.keys()));
    }
    return {};
}

Result<void> checkChannelName(const Formats& formats, const Setting& value) {
    return passes(formats.project.channel(value.text));
}

Result<void> checkNumber(const Formats& /*formats*/, const Setting& value) {
    return isDecimalNumber(value.text) ? Result<void>() : invalid("{} is not a number", excerpt(value.text));
}

Result<void> checkFreeSpace(const Formats& /*formats*/, const Setting& value) {
    return value.text.ends_with('%') ? passes(Limit::parse(value.text)) : passes(parseSize(value.text));
}

Result<void> checkWait(const Formats& /*formats*/, const Setting& value) {
    if (std::ranges::count_if(std::array{"file", "sql", "pipeline"},
                              [&](const char* key) { return value.find(key) != nullptr; }) != 1) {
        return invalid("needs one of `file`, `sql` and `pipeline`");
    }
    for (const auto& [key, owner] :
         {std::pair{"task", "pipeline"}, {"offset", "pipeline"}, {"connection", "sql"}}) {
        if (value[key] && !value[owner]) {
            return invalid("`{}` goes with `{}`", key, owner);
        }
    }
    if (value["every"] && !value["sql"] && !FileUrl::parse(value["file"].text)) {
        return invalid("`every` goes with `sql`, or with a `file` on HDFS");
    }
    return {};
}

Result<void> checkFolder(const Formats& formats, const Setting& value) {
    if (value.text.empty() || !isFolder(formats.project.layout().folder / value.text)) {
        return invalid("there is no folder {}", excerpt(value.text));
    }
    return {};
}

Result<void> checkShell(const Formats& /*formats*/, const Setting& value) {
    if (const auto found = firstTemplate(value.text)) {
        return invalid(
            "a template ({}) cannot stand in a `run` string, where the shell would take its value for "
            "code; pass it through `env`, use $PENSTOCK_DATE or $PENSTOCK_PARAM_NAME, or write `run` as a "
            "list",
            printable(*found));
    }
    return {};
}

Result<void> checkSql(const Formats& formats, const Setting& value) {
    const std::string sql = TRY(renderSql(value.text, formats.values, standardDialect()));
    return splitSqlStatements(sql).empty() ? invalid("holds no SQL") : Result<void>();
}

Result<void> checkQuery(const Formats& formats, const Setting& value) {
    const std::string sql = TRY(renderSql(value.text, formats.values, standardDialect()));
    return splitSqlStatements(sql).size() == 1 ? Result<void>() : invalid("must be one query");
}

Result<void> checkSecret(const Formats& formats, const Setting& value) {
    formats.secrets.insert(TRY(Secret::from(value)));
    return {};
}

Result<void> checkServedTable(const Formats& formats, const Setting& value) {
    const std::string name = TRY(renderText(value.text, formats.values));
    const bool isFixed = !firstTemplate(value.text);
    return isFixed && formats.checksReferences ? passes(formats.project.servedTable(name)) : Result<void>();
}

Result<void> checkShare(const Setting& value) {
    return TRY(Limit::parse(value.text)).isShare()
               ? Result<void>()
               : invalid("{} is not a share like 50%", excerpt(value.text));
}

Result<void> checkTransferFits(const Formats& formats, const Setting& value) {
    TRY(checkTransfer(value));
    const auto target = formats.project.servedTable(value["to"].text);
    if (target && target->isWritable && value["mode"].text != "upsert") {
        return invalid("{} is `writable`, so it takes only `mode: upsert`", target->name);
    }
    return {};
}

Result<void> checkConnection(const Formats& formats, const Setting& value,
                             bool Extensions::ConnectionType::* ability, std::string_view verb) {
    if (!formats.checksReferences) {
        return {};
    }
    const std::string type = TRY(formats.project.connection(value.text))["type"].text;
    const auto known = formats.extensions.connectionTypes.find(type);
    if (known != formats.extensions.connectionTypes.end() && !(known->second.*ability)) {
        return invalid("connection {} is of type {}, which cannot {}", value.text, type, verb);
    }
    return {};
}

template <Result<void> (*CheckValue)(const Setting&)>
Result<void> ofValue(const Formats& /*formats*/, const Setting& value) {
    return CheckValue(value);
}

using Check = Result<void> (*)(const Formats&, const Setting&);

const std::map<std::string_view, Check>& checks() {
    static const std::map<std::string_view, Check> byFormat{
        {"address", checkAddress},
        {"archived-counter", checkArchivedCounter},
        {"bounds", ofValue<checkBounds>},
        {"channel", ofValue<checkChannel>},
        {"channel-name", checkChannelName},
        {"connection",
         [](const Formats& f, const Setting& v) { return passes(f.project.connection(v.text)); }},
        {"column-type", [](const Formats&, const Setting& v) { return passes(HiveType::parse(v.text)); }},
        {"date", [](const Formats&, const Setting& v) { return passes(parseDate(v.text)); }},
        {"date-range", [](const Formats&, const Setting& v) { return passes(DateRange::parse(v.text)); }},
        {"day-offset", checkDayOffset},
        {"deadline", [](const Formats&, const Setting& v) { return passes(DueTime::parse(v.text)); }},
        {"delimiter", checkDelimiter},
        {"duration", [](const Formats&, const Setting& v) { return passes(parseDuration(v.text)); }},
        {"folder", checkFolder},
        {"free-space", checkFreeSpace},
        {"growth-limit", [](const Formats&, const Setting& v) { return passes(Limit::parse(v.text, true)); }},
        {"http-url", ofValue<checkHttpUrl>},
        {"key-columns", ofValue<checkKeyColumns>},
        {"latency", [](const Formats&, const Setting& v) { return passes(LatencyTarget::parse(v.text)); }},
        {"limit", [](const Formats&, const Setting& v) { return passes(Limit::parse(v.text)); }},
        {"listen-address", checkListenAddress},
        {"mailbox", ofValue<checkMailbox>},
        {"matchers", ofValue<checkMatchers>},
        {"metric", ofValue<checkMetric>},
        {"name", checkName},
        {"number", checkNumber},
        {"other-copy", ofValue<checkOtherCopy>},
        {"own-label", ofValue<checkOwnLabel>},
        {"pool", checkPool},
        {"positive-duration", checkPositiveDuration},
        {"positive-number", ofValue<checkPositiveNumber>},
        {"probe", ofValue<checkProbe>},
        {"query", checkQuery},
        {"rate", [](const Formats&, const Setting& v) { return passes(Rate::parse(v.text)); }},
        {"regex", ofValue<checkRegex>},
        {"retention", checkRetention},
        {"row-store",
         [](const Formats& f, const Setting& v) {
             return checkConnection(f, v, &Extensions::ConnectionType::storesRows, "serve rows");
         }},
        {"schedule", [](const Formats&, const Setting& v) { return passes(Timetable::parseRule(v.text)); }},
        {"secret", checkSecret},
        {"served-table", checkServedTable},
        {"servers-or-sentinels", checkServersOrSentinels},
        {"share", ofValue<checkShare>},
        {"shell", checkShell},
        {"smtp-url", ofValue<checkSmtpUrl>},
        {"sql", checkSql},
        {"sql-connection",
         [](const Formats& f, const Setting& v) {
             return checkConnection(f, v, &Extensions::ConnectionType::runsSql, "run SQL");
         }},
        {"table", [](const Formats&, const Setting& v) { return passes(TableName::parse(v.text)); }},
        {"table-or-query", checkTableOrQuery},
        {"table-pattern",
         [](const Formats&, const Setting& v) {
             return passes(TableName::parse(replaceAll(v.text, "*", "_")));
         }},
        {"table-sink",
         [](const Formats& f, const Setting& v) {
             return checkConnection(f, v, &Extensions::ConnectionType::loadsTables, "load tables");
         }},
        {"table-template",
         [](const Formats& f, const Setting& v) -> Result<void> {
             return passes(TableName::parse(TRY(renderText(v.text, f.values))));
         }},
        {"template", [](const Formats& f, const Setting& v) { return passes(renderText(v.text, f.values)); }},
        {"timezone", [](const Formats&, const Setting& v) { return passes(loadTimeZone(v.text)); }},
        {"transfer", checkTransferFits},
        {"wait", checkWait},
        {"word", checkWord},
    };
    return byFormat;
}

} // namespace

Result<void> Formats::operator()(std::string_view format, const Setting& value) const {
    const auto found = checks().find(format);
    return found != checks().end() ? found->second(*this, value) : Result<void>();
}

} // namespace penstock
