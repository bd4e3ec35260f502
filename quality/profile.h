#pragma once

#include "quality/measuring/checked_rows.h"

namespace penstock {

struct ColumnProfile {
    TypedColumn column;
    std::int64_t nulls = 0;
    std::int64_t distinct = 0;   ///< Exact.
    std::int64_t notNumbers = 0; ///< NaN values, which the next three leave out.
    std::optional<std::string> min{};
    std::optional<std::string> max{};
    std::optional<double> mean{};
    std::vector<std::string> values{}; ///< All of them, for text with only a few that repeat.
};

struct TableProfile {
    std::int64_t rows = 0;
    std::vector<ColumnProfile> columns{};

    static Result<TableProfile> of(const CheckedRows& rows);

    /// Rules that these rows pass, with some room, each as one line of YAML.
    std::vector<std::string> suggestedRules() const;
};

} // namespace penstock
