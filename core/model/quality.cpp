#include "core/model/quality.h"

#include "core/model/text.h"

#include <cmath>

namespace penstock {

double Fraction::toDouble() const {
    return parseNumber<double>(numerator).value_or(NAN) / static_cast<double>(denominator);
}

} // namespace penstock
