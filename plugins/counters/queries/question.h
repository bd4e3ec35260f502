#pragma once

#include "plugins/api/counter.h"
#include "plugins/counters/model/subject.h"
#include "plugins/counters/store/reading.h"

namespace penstock::counters {

/// The parameters of a query, checked against a counter's settings.
struct Question {
    std::optional<std::string> key;
    std::optional<std::string> domain;
    /// The windows to read, if a window or a time was given.
    std::optional<WindowRange> range;
    bool hasWindow = false;
    bool hasTimes = false;
    bool reachesTooFarBack = false; ///< `from` has been moved up to the oldest window that is kept.
    bool isPartlyKept = false;      ///< The range begins before its kind of window was kept as it is now.
    std::optional<std::string> by;
    std::map<std::string, std::string, std::less<>> where;
    std::optional<std::string> metric;
    std::size_t limit = 10;
    std::vector<std::string> steps;

    /// Any parameter but those in `allowed` is an error; `where` stands for each `where.DIMENSION`.
    static Result<Question> read(const Counter::Parameters& parameters, std::vector<std::string> allowed,
                                 const CounterSettings& settings, const Coverage& coverage);

    bool admits(const Series& series) const;
};

} // namespace penstock::counters
