#pragma once

#include "core/model/quality.h"

#include <span>

namespace penstock {

/// How a metric scatters, beyond what its history shows.
struct Scatter {
    /// For a count, what a value is multiplied by to give one. Small counts vary by chance alone.
    std::optional<double> countsPerUnit{};
    double deviations = 3.5; ///< Half the band's width.
};

/// A band needs this many good values from the same day of the week.
constexpr std::size_t fewestForBand = 3;
/// It looks at no more than this many from each.
constexpr std::size_t mostForBand = 8;

/// The values that would be usual on `date`, or nothing while there are too few to say. `past` is oldest
/// first.
///
/// The middle is the median of that weekday, and follows a trend that most weeks agree on. The width comes
/// from median deviations, so that a few wild days move neither. After an accepted level, until the weekday
/// has its own history again, the band takes in both the old level and the old shape at the new level.
std::optional<Band> usualBand(std::span<const PastValue> past, Date date, const Scatter& scatter);

} // namespace penstock
