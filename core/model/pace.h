#pragma once

#include "core/model/result.h"

#include <chrono>

namespace penstock {

/// `50000/s` in rows, or `10MB/s` in bytes. `/m` and `/h` are also taken.
struct Rate {
    double perSecond = 0;
    bool isBytes = false;

    static Result<Rate> parse(std::string_view text);
};

/// How slow reads may become: `2ms` or `500us`, or `2x` for a multiple of their time when idle.
struct LatencyTarget {
    using Seconds = std::chrono::duration<double>;

    double amount = 0; ///< Seconds, or the multiple.
    bool isMultiple = false;

    static Result<LatencyTarget> parse(std::string_view text);
    Seconds given(Seconds idle) const { return isMultiple ? idle * amount : Seconds(amount); }
};

} // namespace penstock
