#include "core/state/quality_store.h"

#include "core/state/columns.h"

#include <cmath>

namespace penstock {
namespace {

constexpr std::string_view selectReadings =
    "SELECT rule, metric, group_name, verdict, row_count, numerator, denominator, low, "
    "expected, high, message, good FROM readings WHERE day = ?1";

Result<Reading> readingAt(const SqliteRow& row) {
    const auto verdict = TRY(enumAt<Verdict>(row, 3));
    Reading reading{std::string(row.text(0)), std::string(row.text(1)), std::string(row.text(2)), verdict};
    reading.rows = row.isNull(4) ? std::nullopt : std::optional(row.integer(4));
    if (!row.isNull(5)) {
        reading.value = {std::string(row.text(5)), row.integer(6)};
    }
    if (!row.isNull(7)) {
        reading.band = {row.real(7), row.isNull(8) ? NAN : row.real(8), row.real(9)};
    }
    reading.message = row.text(10);
    reading.isGood = row.integer(11) != 0;
    return reading;
}

Result<StoredDay> dayAt(const SqliteRow& row) {
    const Date date = TRY(parseDate(row.text(1)));
    const auto mark = TRY(enumAt<DayMark>(row, 3));
    const auto verdict = TRY(enumAt<Verdict>(row, 7));
    return StoredDay{row.integer(0),           date,
                     row.integer(2),           mark,
                     std::string(row.text(4)), {std::string(row.text(5)), std::string(row.text(6)), verdict}};
}

} // namespace

Result<void> QualityStore::save(const RunContext& run, const std::string& task, const CheckDay& day,
                                Instant now) {
    TRY(m_database.run("INSERT OR IGNORE INTO checks VALUES (NULL, ?, ?)", {run.pipeline, task}));
    const auto ids =
        TRY(selectIntegers(m_database,
                           "INSERT INTO check_days (check_id, date, run, time, subject, grouping, verdict) "
                           "SELECT id, ?3, ?4, ?5, ?6, ?7, ?8 FROM checks "
                           "WHERE pipeline = ?1 AND task = ?2 ON CONFLICT DO UPDATE SET run = ?4, time = ?5, "
                           "subject = ?6, grouping = ?7, verdict = ?8 WHERE ?9 RETURNING id",
                           {run.pipeline, task, formatDate(run.date), run.id, stored(now), day.table,
                            day.grouping, nameOf(day.verdict), storedFlag(!day.readings.empty())}));
    if (ids.empty()) {
        return {};
    }
    TRY(m_database.run("DELETE FROM readings WHERE day = ?", {ids.front()}));
    for (const Reading& reading : day.readings) {
        const auto& value = reading.value;
        // SQLite stores NaN as NULL.
        const Band band = reading.band.value_or(Band{NAN, NAN, NAN});
        TRY(m_database.run("REPLACE INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           {ids.front(), reading.metric, reading.group, reading.name, nameOf(reading.verdict),
                            storedFlag(reading.isGood && day.isCompared(reading)),
                            reading.rows ? Sqlite::Value(*reading.rows) : nullptr,
                            value ? Sqlite::Value(value->numerator) : nullptr,
                            value ? Sqlite::Value(value->denominator) : nullptr, band.low, band.expected,
                            band.high, reading.message}));
    }
    return {};
}

Result<void> QualityStore::mark(const StoredDay& day, DayMark mark, std::string_view reason) {
    TRY(m_database.run("UPDATE check_days SET mark = ?, reason = ? WHERE id = ?",
                       {nameOf(mark), reason, day.id}));
    // Accepting a date again adds to what was accepted, since that now passes.
    if (mark != DayMark::Level) {
        return m_database.run("DELETE FROM levels WHERE day = ?", {day.id});
    }
    for (const Reading& reading : TRY(readings(day, std::nullopt))) {
        if (day.day.becomesLevel(reading)) {
            TRY(m_database.run("REPLACE INTO levels VALUES (?, ?, ?, ?, ?)",
                               {day.id, reading.metric, reading.group, reading.value->numerator,
                                reading.value->denominator}));
        }
    }
    return {};
}

Result<std::vector<StoredCheck>> QualityStore::checks(std::string_view pipeline, std::int64_t after,
                                                      std::int64_t limit) {
    return selectAll<StoredCheck>(
        m_database,
        "SELECT id, pipeline, task FROM checks WHERE id > ?2 AND ?1 IN ('', pipeline) AND EXISTS (SELECT 1 "
        "FROM check_days WHERE check_id = checks.id) ORDER BY id LIMIT ?3",
        {pipeline, after, limit}, [](const SqliteRow& row) {
            return StoredCheck{row.integer(0), {std::string(row.text(1)), std::string(row.text(2))}};
        });
}

Result<std::vector<StoredDay>> QualityStore::days(const CheckName& check, std::optional<Date> before,
                                                  std::int64_t limit) {
    return selectAll<StoredDay>(
        m_database,
        "SELECT id, date, run, mark, reason, subject, grouping, verdict FROM check_days WHERE check_id = "
        "(SELECT id FROM checks WHERE "
        "pipeline = ? AND task = ?) AND date < ? ORDER BY date DESC LIMIT ?",
        {check.pipeline, check.task, before ? formatDate(*before) : "after all digits", limit}, dayAt);
}

Result<std::vector<Reading>> QualityStore::readings(const StoredDay& day,
                                                    std::optional<std::string_view> group) {
    if (!group) {
        return selectAll<Reading>(m_database, selectReadings, {day.id}, readingAt);
    }
    // It hops from metric to metric, so that the other groups, however many, are not read.
    return selectAll<Reading>(m_database,
                              fmt::format("WITH RECURSIVE metrics(name) AS (SELECT min(metric) FROM readings "
                                          "WHERE day = ?1 UNION ALL SELECT (SELECT min(metric) FROM readings "
                                          "WHERE day = ?1 AND metric > name) FROM metrics WHERE name IS NOT "
                                          "NULL) {} AND metric IN metrics AND group_name = ?2",
                                          selectReadings),
                              {day.id, *group}, readingAt);
}

Result<std::vector<Reading>> QualityStore::levels(const StoredDay& day) {
    return selectAll<Reading>(m_database,
                              "SELECT metric, group_name, numerator, denominator FROM levels WHERE day = ?",
                              {day.id}, [](const SqliteRow& row) {
                                  return Reading{.metric = std::string(row.text(0)),
                                                 .group = std::string(row.text(1)),
                                                 .value = Fraction{std::string(row.text(2)), row.integer(3)}};
                              });
}

Result<std::vector<Reading>> QualityStore::troubledGroups(const StoredDay& day, std::int64_t limit) {
    return selectAll<Reading>(
        m_database,
        fmt::format("{} AND group_name <> '' AND verdict NOT IN ('pass', 'learning') LIMIT ?2",
                    selectReadings),
        {day.id, limit}, readingAt);
}

Result<std::map<std::string, std::vector<PastValue>>> QualityStore::past(const CheckName& check, Date date,
                                                                         std::string_view grouping,
                                                                         std::string_view metric,
                                                                         int goodDays) {
    constexpr std::int64_t mostDays = 400;
    std::map<std::string, std::vector<PastValue>> byGroup;
    for (const StoredDay& day : TRY(days(check, date + 1, mostDays))) {
        if (goodDays == 0 || day.mark == DayMark::Incident || day.day.grouping != grouping) {
            continue;
        }
        TRY(m_database.run(
            "SELECT group_name, numerator, denominator, 1 FROM levels WHERE day = ?1 AND metric = ?2 UNION "
            "ALL "
            "SELECT group_name, numerator, denominator, 0 FROM readings WHERE day = ?1 AND metric = ?2 AND "
            "good AND ?3",
            {day.id, metric, storedFlag(day.date < date)}, [&](const SqliteRow& row) -> Result<void> {
                auto& values = byGroup[std::string(row.text(0))];
                if (values.empty() || values.back().date != day.date) {
                    values.push_back(
                        {day.date, {std::string(row.text(1)), row.integer(2)}, row.integer(3) != 0});
                }
                return {};
            }));
        goodDays -= day.date < date && day.day.verdict <= Verdict::Learning ? 1 : 0;
    }
    for (auto& [group, values] : byGroup) {
        std::ranges::reverse(values);
    }
    return byGroup;
}

Result<std::int64_t> QualityStore::dropBefore(Instant time, std::int64_t most) {
    return std::ssize(TRY(selectIntegers(
        m_database,
        "DELETE FROM check_days WHERE id IN (SELECT id FROM check_days WHERE time < ? LIMIT ?) RETURNING id",
        {stored(time), most})));
}

} // namespace penstock
