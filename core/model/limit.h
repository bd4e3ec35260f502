#pragma once

#include "core/model/quality.h"
#include "core/model/result.h"

#include <compare>
#include <cstdint>

namespace penstock {

/// A count (`100`) or a share (`0.1%`). It is compared with exact counts: nothing is rounded first.
class Limit {
public:
    /// A count of 0.
    Limit() = default;
    /// A share above 100% is a mistake, unless it is one of growth.
    static Result<Limit> parse(std::string_view text, bool mayPassWhole = false);

    /// How `part`, out of `whole`, stands to the limit.
    std::strong_ordering compare(std::int64_t part, std::int64_t whole) const;
    bool isExceededBy(std::int64_t part, std::int64_t whole) const {
        return std::is_gt(compare(part, whole));
    }

    bool isShare() const { return m_denominator != 0; }
    /// The count, or the share of 1.
    Fraction amount() const { return Fraction::of(m_numerator, isShare() ? m_denominator : 1); }
    /// As the user wrote it.
    const std::string& text() const { return m_text; }

private:
    std::string m_text = "0";
    std::int64_t m_numerator = 0;
    std::int64_t m_denominator = 0; ///< 0 for a count.
};

/// `part` of `whole` (not 0) as a percentage for people. Only none shows as 0%, and only all as 100%.
std::string formatShare(std::int64_t part, std::int64_t whole);

/// Bytes from `500MB`, `10GiB` or `1.5 TB`.
Result<std::int64_t> parseSize(std::string_view text);
/// Rounded for people: `1.5 GiB`.
std::string formatSize(std::int64_t bytes);

} // namespace penstock
