#pragma once

#include "core/io/file.h"

#include <span>
#include <stop_token>

namespace penstock {

/// Turns what DuckDB cannot read, or would read wrongly, into Parquet that it can. This is a library of its
/// own, loaded on first use, so that no other work waits for Apache Arrow to load.
///
/// For any thread. No exception leaves it, and its errors do not name the file.
class HiveFiles {
public:
    struct OrcOutline {
        std::vector<std::string> names;
        std::string schema; ///< Equal for files with the same names and types.
    };

    virtual ~HiveFiles() = default;

    /// Reads only the footer.
    virtual Result<OrcOutline> outlineOrc(const Path& orc) const = 0;
    /// Writes a Parquet file with the columns of `orc`, called `names`, and no rows.
    virtual Result<void> writeOrcColumns(const Path& orc, std::span<const std::string> names,
                                         const Path& parquet) const = 0;
    /// Likewise, with every row. Fails unless there are as many as the footer says.
    virtual Result<void> convertOrc(const Path& orc, std::span<const std::string> names, const Path& parquet,
                                    const std::stop_token& stop) const = 0;

    /// If a Parquet file has INT96 times with nanoseconds, or beyond the usual years, writes it again as
    /// `copy` with 64-bit times in a unit that holds them. Otherwise it writes nothing.
    virtual Result<void> copyIfInexactInt96(const Path& parquet, const Path& copy,
                                            const std::stop_token& stop) const = 0;
};

} // namespace penstock

/// The library's one entry point.
extern "C" const penstock::HiveFiles* penstockHiveFiles();
