#pragma once

#include "quality/measures.h"
#include "quality/rule.h"

#include <functional>
#include <span>

namespace penstock {

/// The good values of one metric by group, oldest first.
using PastByGroup = std::map<std::string, std::vector<PastValue>>;

/// Gives the values from before the date under test, and a level accepted on that very date. It may stop
/// going back once it has seen `goodDays` dates on which the whole check was good.
using Recall =
    std::function<Result<PastByGroup>(const std::string& grouping, const std::string& metric, int goodDays)>;

struct Judgement {
    std::vector<RuleResult> results; ///< One for each rule.
    CheckDay day;                    ///< Without its table.
    bool hasRows = false;
};

/// Applies each rule to each group. A group that had rows on a recent good date and has none now is judged as
/// having none, by the rules to which that means something.
Result<Judgement> judgeCheck(std::span<const Rule> rules, const Measures& measures, Date date,
                             bool allowsEmpty, const Recall& recall);

} // namespace penstock
