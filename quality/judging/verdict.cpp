#include "quality/judging/verdict.h"

#include "core/model/enum_names.h"
#include "core/model/text.h"
#include "quality/judging/baseline.h"
#include "quality/judging/exact_change.h"

#include <cmath>

namespace penstock {
namespace {

/// `Fail` stands for either severity.
struct Finding {
    Verdict verdict;
    std::string message;
    std::optional<Band> band{};
};

Verdict passIf(bool holds) {
    return holds ? Verdict::Pass : Verdict::Fail;
}

std::string formatNumber(double value) {
    if (std::abs(value) >= 1e18 || std::abs(value) < 1000 || std::isnan(value)) {
        return fmt::format("{:.6g}", value);
    }
    return grouped(std::llround(value));
}

bool watches(const Rule& rule, int direction) {
    return rule.settings["direction"].text != (direction > 0 ? "down" : "up");
}

Finding judgeRowCount(const Rule& rule, std::int64_t rows) {
    if (const auto min = rule.settings["min"].integer(); min && rows < *min) {
        return {Verdict::Fail, fmt::format("{}, below the min of {}", counted(rows, "row"), *min)};
    }
    if (const auto max = rule.settings["max"].integer(); max && rows > *max) {
        return {Verdict::Fail, fmt::format("{}, above the max of {}", counted(rows, "row"), *max)};
    }
    return {Verdict::Pass, counted(rows, "row")};
}

std::string faultOf(const Rule& rule) {
    const Setting& settings = rule.settings;
    switch (rule.kind) {
    case RuleKind::Unique:
        return "not unique";
    case RuleKind::Range:
        return printable(!settings["max"] ? "not at least " + settings["min"].text
                         : !settings["min"]
                             ? "not at most " + settings["max"].text
                             : fmt::format("outside {} to {}", settings["min"].text, settings["max"].text));
    case RuleKind::Values:
        return "not in the list";
    case RuleKind::Pattern:
        return "not matching " + excerpt(settings["regex"].text);
    case RuleKind::Reference:
        return "not in " + printable(settings["table"].text);
    case RuleKind::Reconcile:
        return "not the same in " + printable(rule.counter().empty()
                                                  ? settings["served"].textOr(settings["table"].text)
                                                  : "the archive and the store");
    default:
        return "returned by the query";
    }
}

Finding judgeBadRows(const Rule& rule, const Fraction& share) {
    const auto bad = parseNumber(share.numerator).value();
    const auto rows = share.denominator;
    const bool holds = !rule.limit.isExceededBy(bad, rows);
    const auto* side = holds ? "within" : "above";
    if (rule.kind == RuleKind::NullRate) {
        return {passIf(holds), fmt::format("{} NULL ({} of {}), {} the max of {}", formatShare(bad, rows),
                                           grouped(bad), counted(rows, "row"), side, rule.limit.text())};
    }
    return {passIf(holds), fmt::format("{} of {} ({}) {}{}", grouped(bad),
                                       counted(rows, rule.counter().empty() ? "row" : "key"),
                                       formatShare(bad, rows), faultOf(rule),
                                       rule.settings["tolerate"]
                                           ? fmt::format(", {} the {} tolerated", side, rule.limit.text())
                                           : "")};
}

Finding judgeFreshness(const Rule& rule, const Measure& measure) {
    const Duration age(parseNumber(measure.value->numerator).value());
    const std::string newest =
        measure.note.empty() ? "the newest" : fmt::format("the newest, {},", measure.note);
    if (age < Duration()) {
        return {Verdict::Fail, fmt::format("{} is {} in the future", newest, formatDuration(-age))};
    }
    const bool holds = age <= rule.settings["max"].duration();
    return {passIf(holds), fmt::format("{} is {} old, {} the max of {}", newest, formatDuration(age),
                                       holds ? "within" : "above", rule.settings["max"].text)};
}

Finding judgeChange(const Rule& rule, const Fraction& value, std::span<const PastValue> past) {
    const std::string now = formatMetric(rule.metric, value.toDouble());
    if (past.empty() || !std::isfinite(past.back().value.toDouble())) {
        return {Verdict::Learning, now + "; there is no earlier good date yet"};
    }
    const PastValue& last = past.back();
    // A count as the limit of a NULL rate is one of rows.
    const bool isInRows = rule.statistic == Statistic::NullRate && !rule.limit.isShare();
    const Fraction before = isInRows ? Fraction{last.value.numerator} : last.value;
    const Fraction after = isInRows ? Fraction{value.numerator} : value;
    const Change change = changeBetween(before, after, rule.limit);
    const double from = before.toDouble();
    const double distance = std::abs(after.toDouble() - from);
    const std::string move =
        change.direction == 0
            ? "the same as"
            : fmt::format("{} {}from", change.direction > 0 ? "up" : "down",
                          !rule.limit.isShare() ? formatNumber(distance) + " "
                          : from != 0           ? fmt::format("{:.6g}% ", 100 * distance / std::abs(from))
                                                : "");
    const bool holds = !change.exceedsLimit || !watches(rule, change.direction);
    const double reach = rule.limit.amount().toDouble() * (rule.limit.isShare() ? std::abs(from) : 1);
    const double unit = isInRows ? static_cast<double>(value.denominator) : 1;
    return {passIf(holds),
            fmt::format("{}, {} {} on {}{}", now, move, formatMetric(rule.metric, last.value.toDouble()),
                        formatDate(last.date) + (last.isLevel ? " (accepted)" : ""),
                        holds ? "" : ", which is above the max of " + rule.limit.text()),
            Band{watches(rule, -1) ? (from - reach) / unit : -HUGE_VAL, from / unit,
                 watches(rule, 1) ? (from + reach) / unit : HUGE_VAL}};
}

Finding judgeAnomaly(const Rule& rule, const Fraction& value, std::span<const PastValue> past, Date date) {
    Scatter scatter;
    scatter.deviations = parseNumber<double>(rule.settings["deviations"].text).value_or(scatter.deviations);
    if (rule.statistic == Statistic::RowCount || rule.statistic == Statistic::Distinct ||
        rule.statistic == Statistic::NullRate) {
        scatter.countsPerUnit = static_cast<double>(value.denominator);
    }
    const auto format = [&](double number) { return formatMetric(rule.metric, number); };
    const std::string weekday =
        cctz::format("%A", startOfDay(date, cctz::utc_time_zone()), cctz::utc_time_zone());
    const double measured = value.toDouble();
    auto band = usualBand(past, date, scatter);
    if (!band) {
        return {Verdict::Learning, fmt::format("{}; it takes {} good {}s to know what is usual",
                                               format(measured), fewestForBand, weekday)};
    }
    const std::string usual =
        fmt::format("the {} to {} that is usual for a {}", format(band->low), format(band->high), weekday);
    // The edges have been through divisions, whose last digit must not decide.
    const double slack = 1e-12 * std::abs(measured);
    const int side = measured < band->low - slack ? -1 : measured > band->high + slack ? 1 : 0;
    band->low = watches(rule, -1) ? band->low : -HUGE_VAL;
    band->high = watches(rule, 1) ? band->high : HUGE_VAL;
    return {passIf(side == 0 || !watches(rule, side)),
            fmt::format("{}, {} {}", format(measured),
                        side == 0  ? "within"
                        : side < 0 ? "below"
                                   : "above",
                        usual),
            band};
}

Finding judgeValue(const Rule& rule, const Measure& measure, std::span<const PastValue> past, Date date) {
    const Fraction& value = measure.value.value();
    if (!std::isfinite(value.toDouble())) {
        return {Verdict::Fail, value.numerator + ", which is not a finite number"};
    }
    switch (rule.kind) {
    case RuleKind::RowCount:
        return judgeRowCount(rule, measure.rows);
    case RuleKind::Freshness:
        return judgeFreshness(rule, measure);
    case RuleKind::Schema:
        return {passIf(value.numerator == "0"), value.numerator == "0" ? "as listed"
                                                : measure.note.empty() ? "not as listed"
                                                                       : shortened(measure.note, 2000)};
    case RuleKind::Change:
        return judgeChange(rule, value, past);
    case RuleKind::Anomaly:
        return judgeAnomaly(rule, value, past, date);
    case RuleKind::Reconcile: {
        Finding finding = judgeBadRows(rule, value);
        finding.message += measure.note.empty() ? "" : ": " + measure.note;
        return finding;
    }
    default:
        return judgeBadRows(rule, value);
    }
}

bool wasBusyOn(cctz::weekday weekday, std::span<const PastValue> past) {
    // Fewer can be missing by chance.
    constexpr double least = 10;
    bool isSeen = false;
    for (const PastValue& day : past) {
        if (cctz::get_weekday(day.date) == weekday || day.isLevel) {
            if (std::abs(day.value.toDouble()) < least) {
                return false;
            }
            isSeen |= cctz::get_weekday(day.date) == weekday;
        }
    }
    return isSeen;
}

// In the unit of the rule's value.
std::optional<Band> limitsOf(const Rule& rule, const Fraction& value) {
    const auto bound = [&](const char* key, double ifOpen) {
        return parseNumber<double>(rule.settings[key].text).value_or(ifOpen);
    };
    if (rule.kind == RuleKind::RowCount) {
        return Band{bound("min", -HUGE_VAL), NAN, bound("max", HUGE_VAL)};
    }
    if (rule.kind == RuleKind::Freshness) {
        return Band{-HUGE_VAL, NAN,
                    std::chrono::duration<double>(rule.settings["max"].duration().value()).count()};
    }
    const double most =
        rule.limit.amount().toDouble() / static_cast<double>(rule.limit.isShare() ? 1 : value.denominator);
    return rule.countsBadRows() ? std::optional(Band{-HUGE_VAL, NAN, most}) : std::nullopt;
}

Finding find(const Rule& rule, const Measure& measure, std::span<const PastValue> past, Date date,
             bool isVanished) {
    if (!measure.value) {
        if (!rule.counter().empty()) {
            return {Verdict::NoData, "no events"};
        }
        const bool isOfValues = !rule.columns.empty() && rule.statistic != Statistic::NullRate;
        return {isVanished ? Verdict::Fail : Verdict::NoData,
                isOfValues && !isVanished ? "no values" : "no rows"};
    }
    Finding finding = judgeValue(rule, measure, past, date);
    finding.band = rule.comparesDates() ? finding.band : limitsOf(rule, *measure.value);
    // Or else a group that dies while its rule is learning would have that learnt as usual.
    if (isVanished && finding.verdict == Verdict::Learning && wasBusyOn(cctz::get_weekday(date), past)) {
        return {Verdict::Fail, "no rows, on a day of the week that has always had some"};
    }
    // No rows never pass. They do break a comparison with earlier dates, and the columns can still be wrong.
    if (measure.rows == 0 && !isVanished &&
        (finding.verdict != Verdict::Fail || rule.kind == RuleKind::RowCount)) {
        return {Verdict::NoData, "no rows", finding.band};
    }
    return finding;
}

} // namespace

Reading judge(const Rule& rule, const Measure& measure, std::span<const PastValue> past, Date date,
              bool isVanished) {
    auto [verdict, message, band] = find(rule, measure, past, date, isVanished);
    return {.name = rule.name,
            .metric = rule.metric,
            .verdict = verdict == Verdict::Fail ? rule.ifBroken() : verdict,
            .rows = measure.rows,
            .value = measure.value,
            .band = band,
            .message = std::move(message)};
}

std::string formatMetric(std::string_view metric, double value) {
    const auto function = metric.substr(0, metric.find('('));
    const auto kind = fromName<RuleKind>(function);
    if (kind == RuleKind::Freshness) {
        return (value < 0 ? "-" : "") + formatDuration(Duration(std::llround(std::abs(value) * 1000)));
    }
    return kind && Rule{*kind, {}}.countsBadRows() ? fmt::format("{:.6g}%", 100 * value)
                                                   : formatNumber(value);
}

} // namespace penstock
