#pragma once

#include "core/model/quality.h"

namespace penstock {

/// How a copy departs from the checked rows at one key.
enum class Difference { Missing, Extra, Different };
constexpr auto namesOf(Difference /*tag*/) {
    return std::to_array<std::string_view>({"missing", "extra", "different"});
}

/// What comparing the checked rows with a copy found.
class Differences {
public:
    /// Of each kind. No check may ask for more samples.
    static constexpr std::size_t mostExamples = 100;

    struct Example {
        std::string key;
        // For a row that is different: the first column that is, and its two values.
        std::optional<std::string> column{}, checked{}, other{};
    };

    void add(Difference kind, std::int64_t keys = 1) { m_counts.at(std::to_underlying(kind)) += keys; }
    bool wantsExample(Difference kind) const {
        return m_examples.at(std::to_underlying(kind)).size() < mostExamples;
    }
    void addExample(Difference kind, Example example);

    std::int64_t count(Difference kind) const { return m_counts.at(std::to_underlying(kind)); }
    std::int64_t total() const;
    /// The counts, and the `caveat`. It quotes no row.
    std::string summary() const;
    /// Examples of each kind in turn.
    Sample sample(std::int64_t most) const;

    std::int64_t ownRows = 0;
    std::string caveat; ///< What could not be compared.

private:
    std::array<std::int64_t, 3> m_counts{};
    std::array<std::vector<Example>, 3> m_examples;
};

/// Stands for a key, or a row, in 16 bytes.
unsigned __int128 hashOfText(std::string_view text);

} // namespace penstock
