#pragma once

#include "core/model/setting.h"
#include "core/model/time.h"

#include <bitset>

namespace penstock {

/// Both ends are included.
struct DateRange {
    Date first;
    Date last;

    /// `2027-02-05` or `2027-02-05..2027-02-11`.
    static Result<DateRange> parse(std::string_view text);
    bool contains(Date date) const { return first <= date && date <= last; }
};

/// Which days are worked: those that are neither weekend nor holiday, and the make-up workdays.
class Calendar {
public:
    /// `file` has passed the calendar schema.
    explicit Calendar(const Setting& file);

    bool isWorkday(Date date) const;

private:
    std::bitset<7> m_weekend; ///< From Monday.
    std::vector<DateRange> m_holidays;
    std::vector<DateRange> m_workdays;
};

} // namespace penstock
