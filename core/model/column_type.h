#pragma once

#include "core/model/result.h"

namespace penstock {

/// A type that users declare for a column, in the names of SQL or Hive.
struct ColumnType {
    enum class Kind {
        String,
        Boolean,
        Integer,
        Float,
        Double,
        Decimal,
        Date,
        Timestamp,
        TimestampNs,
        TimestampTz,
        Json
    };

    Kind kind = Kind::String;
    int size = 0;  ///< An integer's bits, or a decimal's digits.
    int scale = 0; ///< A decimal's digits after the point.

    static Result<ColumnType> parse(std::string_view text);

    /// A name that `parse` and DuckDB both take.
    std::string name() const;
    bool operator==(const ColumnType&) const = default;
};

} // namespace penstock
