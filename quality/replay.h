#pragma once

#include "quality/judging/judgement.h"

#include <deque>

namespace penstock {

/// Judges a check's history afresh under other limits. Each date is compared with the earlier ones that these
/// rules find good, as it would have been at the time.
class Replay {
public:
    Replay(std::vector<Rule> rules, bool allowsEmpty)
        : m_rules(std::move(rules)), m_allowsEmpty(allowsEmpty) {}

    /// Call for each date, oldest first. Gives the results of only the rules whose metrics were measured
    /// then.
    Result<Judgement> judge(Date date, const CheckDay& stored, DayMark mark, std::span<const Reading> levels);

private:
    struct Remembered {
        Date date;
        std::string grouping;
        bool isGood = false;
        std::map<std::string, std::map<std::string, PastValue>> values{}; ///< By metric, then group.
    };

    PastByGroup recall(const std::string& grouping, const std::string& metric, int goodDays) const;

    std::vector<Rule> m_rules;
    bool m_allowsEmpty;
    std::deque<Remembered> m_days; ///< Newest first.
};

} // namespace penstock
