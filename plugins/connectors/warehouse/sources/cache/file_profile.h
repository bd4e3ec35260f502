#pragma once

#include "core/io/file.h"
#include "plugins/connectors/warehouse/sources/values/column_profile.h"

namespace penstock {

/// What was learnt from converting a text file.
struct FileProfile {
    /// A Parquet file with some of the rows.
    struct Part {
        std::size_t columnCount = 0; ///< It has this many of the first columns.
    };

    std::vector<ColumnProfile> columns;
    std::vector<Part> parts; ///< At least one.
    bool hasSemicolons = false;

    static Result<FileProfile> fromText(std::string_view text);
    std::string toText() const;
};

/// The name of a part's file.
Path partName(std::size_t index);
/// A column's name in the parts: plain, and the same in every file whatever its case there.
std::string storedName(std::string_view column);
/// The column of a part that maps stored names to values, for columns that are nearly always NULL there.
constexpr const char* rareValuesName = "rare";
/// SQL for a column's text, over all the parts that its profile tells of.
std::string storedValue(const ColumnProfile& column);

} // namespace penstock
