#include "plugins/counters/events/event_parser.h"

#include "core/model/text.h"
#include "core/parsing/time_text.h"
#include "plugins/counters/events/delimited_fields.h"
#include "plugins/counters/events/json_fields.h"

#include <ranges>

namespace penstock::counters {

using namespace std::chrono_literals;

namespace {

constexpr std::size_t longestKey = 16'000;
constexpr std::size_t longestLabel = 200;
// Times before it come from clocks that were never set, and from zeros that stand for none.
constexpr Instant earliestTime(std::chrono::sys_days(1990y / 1 / 1));

std::string_view cleaned(std::string_view line) {
    if (line.starts_with('{') && line.ends_with('}')) [[likely]] {
        return line;
    }
    line = withoutByteOrderMark(line.substr(std::min(line.find_first_not_of('\0'), line.size())));
    return trimmed(line).empty() ? "" : line.substr(0, line.find_last_not_of('\r') + 1);
}

} // namespace

struct EventParser::Parts {
    explicit Parts(const CounterSettings& given)
        : settings(given),
          timeScale(given.entry["time_unit"].text == "ms" ? 0 : 3),
          time(want(given.time)),
          key(want(given.key)),
          metric(want(given.metric)),
          user(want(given.distinct)) {
        for (const std::string& name : given.dimensions) {
            dimensions.push_back(*want(name));
        }
        for (const std::string& name : given.sums) {
            sums.push_back(*want(name));
        }
        fields.values.resize(fields.names.size());
        event.dimensions.resize(dimensions.size());
        event.amounts.resize(sums.size());
    }

    std::optional<std::size_t> want(const std::string& name) {
        if (!name.empty() && !std::ranges::contains(fields.names, name)) {
            fields.names.push_back(name);
        }
        return name.empty() ? std::nullopt
                            : std::optional(std::ranges::find(fields.names, name) - fields.names.begin());
    }

    Failure fault(std::size_t field, std::string_view what) const {
        return invalid("its field {} {}", excerpt(fields.names[field]),
                       fields.values[field].empty() ? "is missing or empty" : what);
    }

    std::optional<Instant> instantOf(std::string_view text) const {
        if (const auto ticks = parseScaled(text, timeScale, Rounding::TowardZero)) {
            return Instant(Duration(static_cast<std::int64_t>(*ticks)));
        }
        const auto written = TimeText::scan(text);
        return written ? instantIn(*written, settings.zone) : std::nullopt;
    }

    Result<void> readTime(Instant horizon) {
        const auto instant = instantOf(fields.values[*time]);
        if (!instant) {
            return fault(*time, "is neither a time since 1970 nor ISO 8601");
        }
        if (*instant > horizon && timeScale > 0 &&
            instant->time_since_epoch() / 100 > horizon.time_since_epoch()) {
            return fault(*time, "is thousands of years ahead; for milliseconds, set `time_unit: ms`");
        }
        if (*instant < earliestTime || *instant > horizon) {
            return fault(*time, *instant > horizon ? "is more than a day ahead" : "is before 1990");
        }
        event.time = *instant;
        return {};
    }

    Result<const Event*> readEvent(Instant horizon) {
        TRY(readTime(horizon));
        event.key = fields.values[*key];
        if (event.key.empty() || event.key.size() > longestKey) {
            return fault(*key, fmt::format("is longer than {} bytes", grouped(longestKey)));
        }
        event.metric = metric ? fields.values[*metric] : "events";
        if (event.metric.empty() || event.metric.size() > longestLabel) {
            return fault(*metric, fmt::format("is longer than {} bytes", longestLabel));
        }
        event.user = user ? fields.values[*user] : "";
        for (auto&& [field, value] : std::views::zip(dimensions, event.dimensions)) {
            value = fields.values[field];
            if (value.size() > longestLabel) {
                return fault(field, fmt::format("is longer than {} bytes", longestLabel));
            }
        }
        for (auto&& [field, amount] : std::views::zip(sums, event.amounts)) {
            amount = parseScaled(fields.values[field], sumScale, Rounding::Nearest);
            if (!amount && !fields.values[field].empty()) {
                return fault(field, fmt::format("is not a number like 12.5 with at most {} whole digits",
                                                mostWholeDigits));
            }
        }
        return &event;
    }

    const CounterSettings& settings;
    Fields fields;
    int timeScale;
    std::optional<std::size_t> time, key, metric, user;
    std::vector<std::size_t> dimensions, sums;
    JsonFields jsonFields;
    std::optional<DelimitedFields> delimitedFields;
    std::string_view line;
    TextBuffer json;
    Event event;
};

EventParser::EventParser(const CounterSettings& settings) : m_parts(std::make_unique<Parts>(settings)) {}

EventParser::~EventParser() = default;

void EventParser::beginFile(std::optional<std::string_view> beginning) {
    std::string_view firstLine;
    for (const auto line : beginning.value_or("") | std::views::split('\n')) {
        firstLine = cleaned(std::string_view(line));
        if (!firstLine.empty()) {
            break;
        }
    }
    m_parts->delimitedFields =
        beginning ? DelimitedFields::of(m_parts->settings, firstLine, m_parts->fields) : std::nullopt;
}

Result<const Event*> EventParser::parse(std::string_view line, Instant horizon) {
    Parts& parts = *m_parts;
    parts.line = cleaned(line);
    if (parts.line.empty()) {
        return nullptr;
    }
    if (parts.delimitedFields) {
        return TRY(parts.delimitedFields->read(parts.line, parts.fields)) ? parts.readEvent(horizon)
                                                                          : nullptr;
    }
    std::ranges::fill(parts.fields.values, std::string_view());
    if (auto read = parts.jsonFields.read(parts.line, parts.fields); !read) [[unlikely]] {
        return trimmed(parts.line).starts_with('{') || validUtf8(parts.line) != parts.line
                   ? Failure(std::move(read.error()))
                   : invalid("it is not a JSON object, and its file does not start with a header that has {} "
                             "and {}",
                             excerpt(parts.settings.time), excerpt(parts.settings.key));
    }
    return parts.readEvent(horizon);
}

std::string_view EventParser::json() {
    if (!m_parts->delimitedFields) {
        return m_parts->line;
    }
    m_parts->json.clear();
    m_parts->delimitedFields->appendJson(m_parts->json);
    return m_parts->json.view();
}

} // namespace penstock::counters
