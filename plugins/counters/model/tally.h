#pragma once

#include "plugins/counters/model/amount.h"
#include "plugins/counters/model/series.h"
#include "plugins/counters/model/sketch.h"
#include "plugins/counters/model/windows.h"

namespace penstock::counters {

struct Figure {
    SeriesId series;
    Amount amount;
};

/// In order of series, and none of them zero.
using Figures = std::vector<Figure>;

/// Adds `more`, or with a sign of -1 takes it away.
void addFigures(Figures& sum, const Figures& more, int sign = 1);
/// The number of events, of one metric if it is given.
std::int64_t countIn(const Figures& figures, const SeriesList& series, std::optional<SeriesId> metric = {});

/// What happened to a key in one stretch of time.
struct Tally {
    Minute start = 0;
    /// The kinds of window that it has yet to be added to. It lies within one window of each.
    WindowSet windows = 0;
    Figures figures{};
    Sketch users{};

    void add(const Tally& other);
};

/// Adds to the tally with the same start and windows, or else keeps `tally` in its place in that order.
void addTally(std::vector<Tally>& tallies, Tally tally);

} // namespace penstock::counters
