#pragma once

#include "core/model/time.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace penstock {

/// From best to worst.
enum class Verdict { Pass, Learning, Warn, NoData, Error, Fail };
constexpr auto namesOf(Verdict /*tag*/) {
    return std::to_array<std::string_view>({"pass", "learning", "warn", "no_data", "error", "fail"});
}

constexpr bool isBroken(Verdict verdict) {
    return verdict == Verdict::Warn || verdict == Verdict::Fail;
}

/// A measured value with every digit that the engine gave.
struct Fraction {
    std::string numerator; ///< A decimal number, or `nan`, `inf` or `-inf`.
    std::int64_t denominator = 1;

    static Fraction of(std::int64_t part, std::int64_t whole = 1) { return {std::to_string(part), whole}; }
    double toDouble() const;
};

/// The values that a rule would have let pass, given the dates before.
struct Band {
    double low = 0;
    double expected = 0;
    double high = 0;
};

/// A few rows as text, with NULL as nothing.
struct Sample {
    std::vector<std::string> columns;
    std::vector<std::vector<std::optional<std::string>>> rows;
};

/// One metric of one group on one date, and what one rule made of it.
struct Reading {
    std::string name{};   ///< The rule's, unique in its check. Empty for a row count that no rule judges.
    std::string metric{}; ///< All that defines what was measured: `row_count`, `range(age, 0, 120)`.
    std::string group{};  ///< `city=sh`; empty for all the rows.
    Verdict verdict = Verdict::Error;
    std::optional<std::int64_t> rows{}; ///< Those that the rule judged.
    std::optional<Fraction> value{};
    std::optional<Band> band{};
    std::string message{}; ///< The measured value against the limit. It quotes no row.
    bool isGood = false;   ///< Fit for later dates to be compared with.
};

struct RuleResult {
    std::string rule;
    std::string column{}; ///< Empty for a rule about the whole table.
    Reading reading{};
    std::optional<std::int64_t> bad{};
    std::vector<Reading> groups{}; ///< The first of those that did not pass.
    std::string badRowsSql{};
    Sample sample{};
};

/// What an operator says of a check's date.
enum class DayMark {
    None,
    Incident, ///< It was not normal, whatever the verdict.
    Level,    ///< It is the new normal.
};
constexpr auto namesOf(DayMark /*tag*/) {
    return std::to_array<std::string_view>({"none", "incident", "level"});
}

/// All that is remembered of a check for one date.
struct CheckDay {
    std::string table;
    std::string grouping{}; ///< The check's `group_by`. Only dates with the same one are compared.
    Verdict verdict = Verdict::Error;
    std::vector<Reading> readings{};

    /// False for the sum of a rule's groups.
    bool isCompared(const Reading& reading) const {
        return reading.value && grouping.empty() == reading.group.empty();
    }
    /// Accepting a date resets only what was wrong with it, or everything if nothing was.
    bool becomesLevel(const Reading& reading) const {
        const bool isOfNoRows = reading.rows == 0;
        return isCompared(reading) &&
               (isBroken(reading.verdict) || isOfNoRows || verdict <= Verdict::Learning);
    }
};

/// A value that later dates are compared with.
struct PastValue {
    Date date;
    Fraction value;
    bool isLevel = false;
};

} // namespace penstock
