#pragma once

#include "plugins/connectors/hbase/cluster.h"
#include "plugins/connectors/hbase/layout.h"

namespace penstock::hbase {

/// Reads one table on one cluster. Calls wait, and any thread may make them. A table or family that does not
/// exist has no rows.
class RowReader {
public:
    enum class Depth {
        Cells,
        Names,    ///< Every cell, without its value.
        Presence, ///< Just enough for `HeldRow::exists`.
    };
    /// Gives whether to go on.
    using Visitor = std::function<Result<bool>(std::string key, const HeldRow& row)>;

    /// If one of the `witnesses` has the table, or may have, its absence here is an error. With any witness,
    /// an answer that rests on rows being absent also fails as `requireWhole` does.
    RowReader(std::shared_ptr<Cluster> cluster, Layout layout, Clusters witnesses = {});

    Cluster& cluster() const { return *m_cluster; }
    const Layout& layout() const { return m_layout; }

    /// In the order of the keys.
    Result<std::vector<HeldRow>> rows(std::span<const std::string> keys, Depth depth, Deadline deadline);
    /// Visits the rows of the range in order. It expects to be stopped after about `expected` of them.
    Result<void> scan(const RowTable::Range& range, Depth depth, std::size_t expected, Deadline deadline,
                      const Visitor& visit);
    /// Newest first.
    Result<Cells> versions(const std::string& key, const std::string& column, std::size_t limit,
                           Deadline deadline);

    /// Fails as `NotFound` if there are witnesses, and this is a partial copy.
    Result<void> requireWhole(Deadline deadline);

    /// Makes a call that reads the given families, which are those of the layout that exist. If the table's
    /// own does not, it succeeds without the call having done so.
    using FamilyCall = std::function<void(thrift2::GatewayClient&, const std::vector<thrift2::Column>&)>;
    Result<void> read(Deadline deadline, const FamilyCall& call);
    /// Says that the table now has both its families.
    void expectStamps() { m_lacksStampsUntil = Deadline(); }

private:
    bool isKnownWhole() const { return m_witnesses.empty() || Clock::now() < m_isWholeUntil.load(); }
    Result<std::vector<HeldRow>> heldRows(std::span<const std::string> keys, Depth depth, Deadline deadline);
    Result<void> checkAbsentEverywhere(Deadline deadline) const;

    std::shared_ptr<Cluster> m_cluster;
    Layout m_layout;
    Clusters m_witnesses;
    std::atomic<Deadline> m_lacksStampsUntil; ///< For a table that only other clients have written.
    std::atomic<Deadline> m_isWholeUntil;
};

/// HBase's limit.
constexpr std::size_t longestRowKey = INT16_MAX;

} // namespace penstock::hbase
