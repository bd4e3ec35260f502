#include "quality/judging/exact_change.h"

#include "core/model/text.h"

#include <boost/multiprecision/cpp_int.hpp>

namespace penstock {
namespace {

using Integer =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

struct Ratio {
    Integer top;
    Integer bottom; ///< Above 0.
};

Ratio exact(const Fraction& fraction) {
    const std::string_view text = fraction.numerator;
    const auto end = std::min(text.find_first_of("eE"), text.size());
    int exponent = end < text.size() ? std::stoi(std::string(text.substr(end + 1))) : 0;
    Integer digits = 0;
    bool isPastPoint = false;
    for (const char c : text.substr(0, end)) {
        isPastPoint |= c == '.';
        if (isDigit(c)) {
            digits = digits * 10 + (c - '0');
            exponent -= isPastPoint ? 1 : 0;
        }
    }
    const Integer scale = pow(Integer(10), std::abs(exponent));
    return {digits * (text.starts_with('-') ? -1 : 1) * (exponent > 0 ? scale : 1),
            fraction.denominator * (exponent < 0 ? scale : 1)};
}

} // namespace

Change changeBetween(const Fraction& before, const Fraction& after, const Limit& limit) {
    const Ratio from = exact(before);
    const Ratio to = exact(after);
    const Ratio most = exact(limit.amount());
    // Both sides are over the product of all three denominators.
    const Integer difference = to.top * from.bottom - from.top * to.bottom;
    const Integer allowed = most.top * to.bottom * (limit.isShare() ? abs(from.top) : from.bottom);
    return {difference.sign(), abs(difference) * most.bottom > allowed};
}

} // namespace penstock
