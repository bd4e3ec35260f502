#pragma once

#include "core/model/result.h"

#include <stdexcept>

namespace penstock {

/// The value of a result. An error ends the test, with its message.
template <typename T>
T must(Result<T> result) {
    if (!result) {
        throw std::runtime_error(result.error().message);
    }
    return detail::takeValue(result);
}

/// The error of a result. A value ends the test.
template <typename T>
Error errorOf(const Result<T>& result) {
    if (result) {
        throw std::runtime_error("expected an error, and there was none");
    }
    return result.error();
}

} // namespace penstock
