#pragma once

#include "plugins/connectors/hbase/row_reader.h"
#include "plugins/connectors/hbase/table_setup.h"

#include <variant>

namespace penstock::hbase {

/// Writes one table on one cluster, which it first sets up. Calls wait, and any thread may make them. The
/// keys of one call are distinct.
///
/// HBase's own clock dates every cell, so those of Penstock's hosts do not matter.
class RowWriter {
public:
    using Keys = std::span<const std::string>;
    /// What is to become of a row: nothing, its removal, or just these cells.
    struct Keep {};
    struct Remove {};
    using Fate = std::variant<Keep, Remove, Cells>;
    /// Given a key's place and its row. It is asked again if another writer comes between.
    using Decision = std::function<Result<Fate>(std::size_t, const HeldRow&)>;

    /// The first of the clusters is the reader's. `reader` must outlive it.
    RowWriter(RowReader& reader, Clusters clusters) : m_reader(reader), m_clusters(std::move(clusters)) {}

    /// Every write does this first.
    Result<Setup> setup(Deadline deadline);
    /// Changes each row atomically, at one round trip a row.
    Result<void> changeEach(Keys keys, const Decision& decide, Deadline deadline);
    /// The same in three round trips, but a write that comes between is overwritten, and a reader may see a
    /// row with both its new cells and those that it is about to lose. `decide` may not remove a row.
    Result<void> changeAll(Keys keys, RowReader::Depth depth, const Decision& decide, Deadline deadline);
    /// As `changeAll`, without reading the rows unless their older versions must be kept.
    Result<void> replaceAll(Keys keys, const std::function<Result<Cells>(std::size_t)>& cellsAt,
                            Deadline deadline);
    Result<void> remove(Keys keys, Deadline deadline);

private:
    struct Change {
        std::optional<thrift2::Put> put{};
        std::optional<thrift2::Delete> removal{};
    };

    Result<std::int64_t> clusterTime(Deadline deadline);
    Result<void> sendAll(Cluster::Repeat repeat, std::vector<Change> changes, Deadline deadline);
    Result<void> send(Cluster::Repeat repeat, Deadline deadline, const GatewayCall& call);
    Result<std::vector<HeldRow>> readBeforeWriting(Keys keys, RowReader::Depth depth, Deadline deadline);
    Result<Change> replacement(const std::string& key, const HeldRow& held, Cells cells, const Setup& setup,
                               std::string_view write) const;
    thrift2::Delete removalOf(const std::string& key) const;
    Result<bool> applyIf(const std::string& key, const thrift2::Cell& condition, Change change,
                         Deadline deadline);
    Result<bool> tryChange(const std::string& key, const HeldRow& held, Fate fate, const Setup& setup,
                           Deadline deadline);

    RowReader& m_reader;
    Clusters m_clusters;
    std::timed_mutex m_mutex;
    std::optional<Setup> m_setup;
    std::atomic<bool> m_isInDoubt; ///< A write has failed, perhaps as the table was dropped.
};

} // namespace penstock::hbase
