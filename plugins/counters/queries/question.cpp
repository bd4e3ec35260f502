#include "plugins/counters/queries/question.h"

#include "core/model/enum_names.h"
#include "core/parsing/time_text.h"

#include <ranges>

namespace penstock::counters {
namespace {

constexpr std::size_t mostInTop = 100;

// A date stands for its start, or as an end for its whole day.
Result<Minute> parseBound(std::string text, bool isEnd, const TimeZone& zone) {
    // An offset's `+` that was not escaped in a URL arrives as a space.
    if (text.size() > 19 && text[text.size() - 6] == ' ') {
        text[text.size() - 6] = '+';
    }
    const auto written = TimeText::scan(text);
    const auto seconds = parseNumber<std::uint32_t>(text);
    auto instant =
        written ? instantIn(*written, zone)
                : seconds.transform([](std::uint32_t count) { return Instant(std::chrono::seconds(count)); });
    if (!instant || *instant < Instant() || (written && written->year > 3000) ||
        (seconds && text.size() < 9)) {
        return invalid("{} is not a time; write one like 2024-01-31 or 2024-01-31T06:00:00+08:00",
                       excerpt(text));
    }
    if (isEnd && written && !written->hasTime) {
        instant = startOfDay(dateAt(*instant, zone) + 1, zone);
    }
    return minuteOf(*instant + (isEnd ? std::chrono::minutes(1) - Duration(1) : Duration()));
}

// The longest that fits the range exactly, or else the shortest that reaches back far enough, or else the one
// that reaches furthest.
Window windowFor(const WindowRange& range, const CounterSettings& settings, const Coverage& coverage) {
    WindowClock clock(settings.zone);
    const Instant now = currentInstant();
    return std::ranges::min(settings.windows | std::views::keys, {}, [&](Window window) {
        const bool fits = (range.from == 0 || clock.startOf(window, range.from) == range.from) &&
                          (range.to == INT32_MAX || clock.startOf(window, range.to) == range.to);
        const int length = std::to_underlying(window);
        return std::tuple(
            std::max({settings.firstKept(window, now), minuteOf(coverage.at(window)), range.from}), !fits,
            fits ? -length : length);
    });
}

Result<void> readRange(Question& question, const Counter::Parameters& given, const CounterSettings& settings,
                       const Coverage& coverage) {
    WindowRange range;
    for (const auto& [name, bound] : {std::pair("from", &range.from), std::pair("to", &range.to)}) {
        if (const auto text = given.find(name); text != given.end()) {
            *bound = TRY(parseBound(text->second, bound == &range.to, settings.zone).within(name));
            question.hasTimes = true;
        }
    }
    if (range.from >= range.to) {
        return invalid("`from` must be before `to`");
    }
    question.hasWindow = given.contains("window");
    const auto window =
        question.hasWindow ? fromName<Window>(given.at("window")) : windowFor(range, settings, coverage);
    if (!window || !settings.windows.contains(*window)) {
        std::vector<std::string> kept(
            std::from_range, settings.windows | std::views::keys |
                                 std::views::transform([](Window one) { return std::string(nameOf(one)); }));
        return invalid("{} has no window {}; it has {}", settings.name, excerpt(given.at("window")),
                       join(kept, ", "));
    }
    range.window = *window;
    const Minute firstKept = settings.firstKept(*window, currentInstant());
    question.reachesTooFarBack = question.hasTimes && range.from < firstKept;
    range.from = std::max(WindowClock(settings.zone).startOf(*window, range.from), firstKept);
    question.range = question.hasWindow || question.hasTimes ? std::optional(range) : std::nullopt;
    question.isPartlyKept = question.range && instantOf(range.from) < coverage.at(*window);
    return {};
}

Result<void> checkDimension(std::string_view name, const CounterSettings& settings) {
    return std::ranges::contains(settings.dimensions, name)
               ? Result<void>()
               : invalid("{} has no dimension {}{}", settings.name, excerpt(name),
                         suggestion(name, settings.dimensions));
}

} // namespace

Result<Question> Question::read(const Counter::Parameters& parameters, std::vector<std::string> allowed,
                                const CounterSettings& settings, const Coverage& coverage) {
    constexpr std::string_view filterPrefix = "where.";
    Question question;
    Counter::Parameters given;
    for (const auto& [name, value] : parameters) {
        const bool isFilter = name.starts_with(filterPrefix);
        if (!std::ranges::contains(allowed, isFilter ? "where" : name) || name == "where") {
            return invalid("unknown parameter {}{}", excerpt(name), suggestion(name, allowed));
        }
        if (validUtf8(value) != value) {
            return invalid("{} must be UTF-8", name);
        }
        if (isFilter) {
            TRY(checkDimension(name.substr(filterPrefix.size()), settings));
            question.where[name.substr(filterPrefix.size())] = value;
        } else if (!value.empty()) {
            given[name] = value;
        } else if (name == "key" || name == "domain") {
            return invalid("the {} is empty; leave it out to ask about all keys", name);
        }
    }
    const auto textOf = [&](const std::string& name) {
        return given.contains(name) ? std::optional(given.at(name)) : std::nullopt;
    };
    question.key = textOf("key");
    question.metric = textOf("metric");
    question.by = textOf("by");
    TRY(question.by ? checkDimension(*question.by, settings) : Result<void>());
    if (const auto domain = textOf("domain")) {
        question.domain = domainOf(domain->contains('/') ? *domain : "//" + *domain);
        if (question.key || question.domain->empty()) {
            return question.key ? invalid("ask about a key or a domain, not both")
                                : invalid("{} is not a domain", excerpt(*domain));
        }
    }
    question.limit = parseNumber<std::size_t>(textOf("limit").value_or("10")).value_or(0);
    if (question.limit == 0 || question.limit > mostInTop) {
        return invalid("limit must be from 1 to {}", mostInTop);
    }
    if (const auto steps = textOf("steps")) {
        for (const std::string_view step : split(*steps, ',')) {
            question.steps.emplace_back(trimmed(step));
        }
    }
    TRY(readRange(question, given, settings, coverage));
    return question;
}

bool Question::admits(const Series& series) const {
    return std::ranges::all_of(
        where, [&](const auto& filter) { return series.valueOf(filter.first) == filter.second; });
}

} // namespace penstock::counters
