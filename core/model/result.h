#pragma once

#include <fmt/core.h>

#include <array>
#include <expected>
#include <string>
#include <type_traits>
#include <utility>

namespace penstock {

/// An expected failure. The message is whole: it names the cause, and is shown to the user as it is.
struct Error {
    enum class Kind {
        Failed,      ///< The work went wrong, and may go right if tried again.
        Invalid,     ///< A mistake in the call or the project.
        NotFound,    ///< The call names something that does not exist.
        Unreachable, ///< A store or server did not answer.
        Refused,     ///< A gate or guard said no, and would say so again.
        Superseded,  ///< A later run already wrote the target.
        Cancelled,
    };

    Kind kind = Kind::Failed;
    std::string message;
    /// What alerts may say: a message known to quote no value from a row. Empty if there is no such.
    std::string redacted{};
};

template <typename T>
class [[nodiscard]] Result : public std::expected<T, Error> {
public:
    using std::expected<T, Error>::expected;

    /// Says what was being done: an error's message becomes "CONTEXT: message".
    Result within(std::string_view context) && {
        if (!this->has_value()) {
            Error& error = this->error();
            error.message.insert(0, std::string(context) + ": ");
            error.redacted.insert(0, error.redacted.empty() ? "" : std::string(context) + ": ");
        }
        return std::move(*this);
    }
};

constexpr auto namesOf(Error::Kind /*tag*/) {
    return std::to_array<std::string_view>(
        {"failed", "invalid", "not_found", "unreachable", "refused", "superseded", "cancelled"});
}

using Failure = std::unexpected<Error>;

template <typename... Args>
Failure fail(Error::Kind kind, fmt::format_string<Args...> format, Args&&... args) {
    return Failure(Error{kind, fmt::format(format, std::forward<Args>(args)...)});
}

template <typename... Args>
Failure fail(fmt::format_string<Args...> format, Args&&... args) {
    return fail(Error::Kind::Failed, format, std::forward<Args>(args)...);
}

template <typename... Args>
Failure invalid(fmt::format_string<Args...> format, Args&&... args) {
    return fail(Error::Kind::Invalid, format, std::forward<Args>(args)...);
}

template <typename... Args>
Failure refuse(fmt::format_string<Args...> format, Args&&... args) {
    return fail(Error::Kind::Refused, format, std::forward<Args>(args)...);
}

/// Vouches that the failure's message quotes no row. Any `examples` from rows follow it, out of alerts'
/// sight.
inline Failure fitForAlerts(Failure failure, std::string_view examples = {}) {
    Error& error = failure.error();
    error.redacted = error.message;
    error.message += examples.empty() ? "" : ": " + std::string(examples);
    return failure;
}

namespace detail {
template <typename T>
T takeValue(Result<T>& result) {
    if constexpr (!std::is_void_v<T>) {
        return std::move(*result);
    }
}
} // namespace detail

} // namespace penstock

/// Gives the value of a Result, or returns its error from the enclosing function. Keep it out of a braced
/// initialiser after a member that owns something: g++ 12 would not destroy that member.
#define TRY(...)                                                                                             \
    ({                                                                                                       \
        auto triedResult = (__VA_ARGS__);                                                                    \
        if (!triedResult) [[unlikely]] {                                                                     \
            return ::penstock::Failure(std::move(triedResult.error()));                                      \
        }                                                                                                    \
        ::penstock::detail::takeValue(triedResult);                                                          \
    })
