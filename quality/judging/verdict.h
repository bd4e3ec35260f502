#pragma once

#include "quality/measures.h"
#include "quality/rule.h"

#include <span>

namespace penstock {

/// What a rule makes of one measure. `past` holds the good values of that metric and group, oldest first.
/// `isVanished` is for a group that had rows before, in a table that still has some.
Reading judge(const Rule& rule, const Measure& measure, std::span<const PastValue> past, Date date,
              bool isVanished);

/// A value of a metric for people: `1,234`, `12.5%`, `3h10m`.
std::string formatMetric(std::string_view metric, double value);

} // namespace penstock
