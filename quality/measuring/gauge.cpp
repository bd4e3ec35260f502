#include "quality/measuring/gauge.h"

#include "quality/measuring/conditions.h"
#include "quality/measuring/schema_differences.h"
#include "quality/reconciling/copies.h"
#include "quality/reconciling/counter_copy.h"

#include <cmath>

namespace penstock {
namespace {

using Kind = ColumnType::Kind;

Measure shareOf(std::int64_t bad, std::int64_t rows) {
    return {rows, rows > 0 ? std::optional(Fraction::of(bad, rows)) : std::nullopt};
}

auto rowsWhere(std::string condition) {
    return [condition = std::move(condition)](const std::string& from) {
        return fmt::format("SELECT * FROM {} WHERE {}", from, condition);
    };
}

Result<std::vector<std::string>> exactColumns(const Rule& rule, const CheckedRows& rows) {
    std::vector<std::string> names;
    for (const std::string& name : rule.columns) {
        names.push_back(rows.exact(TRY(rows.column(name))));
    }
    return names;
}

std::string countOfComplete(std::span<const std::string> values) {
    return values.size() == 1 ? countOfValues(values.front()) : countWhere(noneIsNull(values));
}

// A column of a text file that has no values has no real type either, so only one with values is a mistake.
Gauge wrongType(const TypedColumn& column, const CheckedRows& rows, std::string_view problem) {
    const std::string values = countOfValues(rows.quoted(column));
    const std::string message =
        fmt::format("{} is of type {}, {}", excerpt(column.name), toLower(column.type), problem);
    return {{values}, [=](const Aggregates& found) {
                return found.count(values) == 0 ? Result<Measure>(Measure()) : invalid("{}", message);
            }};
}

Result<Gauge> statisticGauge(const Rule& rule, const CheckedRows& rows) {
    const Statistic statistic = rule.statistic.value();
    if (statistic == Statistic::RowCount) {
        return Gauge{{}, [](const Aggregates& found) {
                         return Measure{found.count(countOfRows), Fraction::of(found.count(countOfRows))};
                     }};
    }
    const TypedColumn column = TRY(rows.column(rule.columns.front()));
    const std::string name = rows.quoted(column);
    const std::string values = countOfValues(name);
    if (statistic == Statistic::NullRate) {
        return Gauge{{values},
                     [=](const Aggregates& found) {
                         return shareOf(found.count(countOfRows) - found.count(values),
                                        found.count(countOfRows));
                     },
                     rowsWhere(name + " IS NULL")};
    }
    if (statistic != Statistic::Distinct && !holdsNumbers(column)) {
        return wrongType(column, rows, "not a number");
    }
    const std::string total =
        statistic == Statistic::Distinct
            ? countOfValues("DISTINCT " + rows.exact(column))
            : fmt::format("{}({})", statistic == Statistic::Avg ? "sum" : nameOf(statistic), name);
    return Gauge{{values, total}, [=](const Aggregates& found) {
                     const auto count = found.count(values);
                     return count == 0 ? Measure()
                                       : Measure{count, Fraction{found.text(total).value(),
                                                                 statistic == Statistic::Avg ? count : 1}};
                 }};
}

Result<Gauge> conditionGauge(const Rule& rule, const CheckedRows& rows, const Host& host) {
    const std::string values = countOfComplete(TRY(exactColumns(rule, rows)));
    const std::string condition = TRY(badRowCondition(rule, rows, host));
    const std::string bad = countWhere(condition);
    return Gauge{{values, bad},
                 [=](const Aggregates& found) { return shareOf(found.count(bad), found.count(values)); },
                 rowsWhere(condition),
                 {},
                 rule.kind == RuleKind::Reference && !rows.engine.takesSubqueriesInAggregates() ? condition
                                                                                                : ""};
}

// An aggregate that is never above the number of distinct keys, and seldom below it. Ids that lie close
// together need no hash table, which is most of what a check costs.
Result<std::string> countOfDigests(const Rule& rule, std::span<const std::string> names,
                                   const CheckedRows& rows) {
    constexpr std::uint64_t longestSpan = 1U << 28U;
    constexpr std::uint64_t mostBitsPerRow = 8;
    if (names.size() == 1 && TRY(rows.column(rule.columns.front())).kind == Kind::Integer) {
        const TextRow found = TRY(rows.ask(fmt::format("SELECT min({0}), max({0}), count({0}) FROM {1}",
                                                       names.front(), rows.from())))
                                  .at(0);
        const auto low = parseNumber(found[0].value_or(""));
        const auto high = parseNumber(found[1].value_or(""));
        const auto count = parseNumber<std::uint64_t>(found[2].value_or("")).value_or(0);
        if (low && high &&
            static_cast<std::uint64_t>(*high) - static_cast<std::uint64_t>(*low) <
                std::min(longestSpan, count * mostBitsPerRow)) {
            return rows.dialect().countTaken(names.front(), *low, *high);
        }
    }
    return fmt::format("count(DISTINCT CASE WHEN {} THEN {} END)", noneIsNull(names),
                       rows.dialect().digest(names));
}

// As many digests as rows prove that no two are alike. Only otherwise are the keys themselves counted.
Result<Gauge> uniqueGauge(const Rule& rule, const CheckedRows& rows, bool sharesScan) {
    const auto names = TRY(exactColumns(rule, rows));
    const std::string key = join(names, ", ");
    const std::string values = countOfComplete(names);
    const std::string digests = sharesScan ? TRY(countOfDigests(rule, names, rows)) : "";
    const auto keysIn = [=](const std::string& from) {
        return fmt::format("FROM {} WHERE {} GROUP BY {}", from, noneIsNull(names), key);
    };
    const auto read = [=, &rows](const Aggregates& found) -> Result<Measure> {
        if (sharesScan && found.count(digests) == found.count(values)) {
            return shareOf(0, found.count(values));
        }
        const TextRow sums = TRY(rows.ask(fmt::format("SELECT sum(CASE WHEN n > 1 THEN n END), sum(n) FROM "
                                                      "(SELECT count(*) AS n {}) AS counted",
                                                      keysIn(rows.from()))))
                                 .at(0);
        return shareOf(parseNumber(sums[0].value_or("0")).value(),
                       parseNumber(sums[1].value_or("0")).value());
    };
    const auto badRows = [=](const std::string& from) {
        return fmt::format(
            "SELECT * FROM {0} WHERE ({1}) IN (SELECT {1} {2} HAVING count(*) > 1) ORDER BY {1}", from, key,
            keysIn(from));
    };
    return Gauge{sharesScan ? std::vector{values, digests} : std::vector<std::string>(), read, badRows};
}

Result<Gauge> freshnessGauge(const Rule& rule, const CheckedRows& rows, const TimeZone& zone,
                             const CheckClock& clock) {
    const Dialect& sql = rows.dialect();
    const TypedColumn column = TRY(rows.column(rule.columns.front()));
    const std::string name = rows.quoted(column);
    const std::string unit = rule.settings["epoch"].text;
    if (!unit.empty() ? !holdsNumbers(column) : !holdsTimes(column) && column.kind != Kind::String) {
        return wrongType(
            column, rows,
            unit.empty()
                ? "not a time; for a number since 1970, add `epoch: seconds` or `epoch: milliseconds`"
                : "and `epoch` is for numbers");
    }
    const auto millisOf = [&](const std::string& value) {
        if (!unit.empty()) {
            return fmt::format("{} * {}", sql.cast(value, {Kind::Double}), unit == "seconds" ? 1000 : 1);
        }
        return sql.epochMillis(
            sql.cast(column.kind == Kind::TimestampNs ? sql.cast(value, {Kind::Timestamp}) : value,
                     {Kind::TimestampTz}));
    };
    const std::string time = column.kind == Kind::String ? sql.tryCast(name, {Kind::TimestampTz}) : name;
    const std::string values = countOfValues(name);
    const std::string times = countOfValues(time);
    const std::string newest = millisOf("max(" + time + ")");
    // Clocks differ a little from one machine to the next.
    const Instant latest = clock.now + std::chrono::minutes(5);
    const auto read = [=](const Aggregates& found) -> Result<Measure> {
        if (found.count(times) == 0) {
            return found.count(values) == 0 ? Result<Measure>(Measure())
                                            : invalid("{} holds no time in ISO 8601", excerpt(column.name));
        }
        constexpr double year9999 = 2.5e14;
        const double millis = parseNumber<double>(found.text(newest).value()).value();
        const Instant instant(Duration(static_cast<std::int64_t>(
            std::isnan(millis) ? year9999 : std::clamp(millis, -year9999, year9999))));
        const Duration age =
            instant > latest ? clock.now - instant : std::max(clock.ageFrom - instant, Duration());
        return Measure{found.count(times), Fraction::of(age.count(), 1000), formatInstant(instant, zone)};
    };
    return Gauge{{values, times, newest},
                 read,
                 rowsWhere(fmt::format("{} IS NOT NULL AND {} > {}", time, millisOf(time),
                                       latest.time_since_epoch().count()))};
}

Result<Gauge> queryGauge(const Rule& rule, const CheckedRows& rows, const Host& host) {
    const std::string text = TRY(host.renderSql(rule.settings["query"].text, rows.dialect()));
    const std::string query(rows.dialect().statements(text).at(0));
    const auto read = [=, &rows](const Aggregates& found) -> Result<Measure> {
        const TextRow count = TRY(rows.ask(fmt::format("SELECT count(*) FROM ({}) AS bad", query))).at(0);
        const auto bad = parseNumber(count.at(0).value()).value();
        // A join, or another table, can give more rows than the check has.
        return shareOf(bad, std::max(bad, found.count(countOfRows)));
    };
    return Gauge{{}, read, [=](const std::string& /*from*/) { return std::string(query); }};
}

Gauge reconcileGauge(const Rule& rule, const CheckedRows& rows, Host& host) {
    const auto found = std::make_shared<Differences>();
    const auto read = [=, &rule, &rows, &host](const Aggregates& /*counts*/) -> Result<Measure> {
        *found = TRY(rule.settings["served"] ? compareWithServed(rule, rows, host)
                                             : compareWithTable(rule, rows, host));
        Measure measure = shareOf(found->total(), found->ownRows + found->count(Difference::Extra));
        measure.note = found->summary();
        return measure;
    };
    return {{}, read, {}, [=](std::int64_t most) { return found->sample(most); }};
}

Result<Gauge> counterGauge(const Rule& rule, Host& host) {
    const auto found = TRY(CounterComparison::make(rule, host));
    return Gauge{{},
                 [found](const Aggregates& /*counts*/) { return found.measure(); },
                 {},
                 [found](std::int64_t most) { return found.sample(most); }};
}

Gauge schemaGauge(const Rule& rule, const CheckedRows& rows) {
    return {{}, [differences = schemaDifferences(rule.settings, rows.columns)](const Aggregates& found) {
                return Measure{found.count(countOfRows), Fraction::of(std::ssize(differences)),
                               join(differences, ", ")};
            }};
}

} // namespace

Result<Gauge> gaugeFor(const Rule& rule, const CheckedRows& rows, Host& host, const CheckClock& clock,
                       bool sharesScan) {
    switch (rule.kind) {
    case RuleKind::Unique:
        return uniqueGauge(rule, rows, sharesScan);
    case RuleKind::Freshness:
        return freshnessGauge(rule, rows, host.run().zone, clock);
    case RuleKind::Schema:
        return schemaGauge(rule, rows);
    case RuleKind::Sql:
        return queryGauge(rule, rows, host);
    case RuleKind::Reconcile:
        return rule.counter().empty() ? reconcileGauge(rule, rows, host) : counterGauge(rule, host);
    default:
        return rule.statistic ? statisticGauge(rule, rows) : conditionGauge(rule, rows, host);
    }
}

} // namespace penstock
