#include "core/model/pace.h"

#include "core/model/limit.h"
#include "core/model/text.h"

namespace penstock {
namespace {

// The number before `suffix`, or 0.
double numberBefore(std::string_view text, std::string_view suffix) {
    const auto number = text.ends_with(suffix) ? trimmed(text.substr(0, text.size() - suffix.size())) : "";
    return isDecimalNumber(number) ? parseNumber<double>(number).value_or(0) : 0;
}

} // namespace

Result<Rate> Rate::parse(std::string_view text) {
    for (const auto& [suffix, seconds] : {std::pair{"/s", 1.0}, {"/m", 60.0}, {"/h", 3600.0}}) {
        if (const double rows = numberBefore(text, suffix); rows >= 1) {
            return Rate{rows / seconds, false};
        }
        const auto bytes = parseSize(text.substr(0, text.rfind('/'))).value_or(0);
        if (text.ends_with(suffix) && bytes > 0) {
            return Rate{static_cast<double>(bytes) / seconds, true};
        }
    }
    return invalid("{} is not a rate, like 50000/s in rows or 10MB/s in bytes", excerpt(text));
}

Result<LatencyTarget> LatencyTarget::parse(std::string_view text) {
    if (const double multiple = numberBefore(text, "x"); multiple > 1) {
        return LatencyTarget{multiple, true};
    }
    for (const auto& [suffix, unit] : {std::pair{"us", 1e-6}, {"ms", 1e-3}, {"s", 1.0}}) {
        if (const double number = numberBefore(text, suffix); number > 0) {
            return LatencyTarget{number * unit, false};
        }
    }
    return invalid("{} is neither a time, like 2ms or 500us, nor a multiple above 1, like 2x", excerpt(text));
}

} // namespace penstock
