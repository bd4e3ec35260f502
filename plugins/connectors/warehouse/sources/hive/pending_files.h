#pragma once

#include "plugins/connectors/warehouse/tables/partitions.h"

namespace penstock {

/// The files of a partitioned source, each converted to Parquet only once a statement needs it.
///
/// DuckDB's C API tells a table function nothing of a query's filters. So the source is an ordinary scan of
/// one slot for each file, and a statement's plan says which slots it will open. Until it is filled a slot is
/// not Parquet, so a statement that was misjudged fails rather than lose rows.
class PendingFiles {
public:
    /// Fills the slot of the file with this number.
    using Convert = std::function<Result<void>(std::size_t number)>;

    /// The partition of each of the scan's `links` ends with its file's number. Each `read_parquet` in the
    /// scan also has a link of number 0, which is never read. `database` must outlive this.
    PendingFiles(std::span<const PartitionFile> links, Convert convert, DuckDatabase& database);

    /// The scan's `select`, marked so that its scans can be told from others in a plan.
    std::string marked(const std::string& select) const;
    /// Converts the files that these statements may open through a `marked` SELECT.
    Result<void> convertFor(std::span<const std::string> statements);

private:
    /// The pending files that a statement may open, by number.
    std::vector<std::size_t> neededBy(const std::string& statement);

    std::map<std::size_t, Partition> m_pending; ///< By number, the folders of each file's link.
    Convert m_convert;
    DuckDatabase& m_database;
    std::string m_mark; ///< A number that no file has.
};

} // namespace penstock
