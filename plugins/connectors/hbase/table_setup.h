#pragma once

#include "plugins/connectors/hbase/cluster.h"
#include "plugins/connectors/hbase/layout.h"

namespace penstock::hbase {

/// What a cluster has of a layout.
struct Description {
    bool hasTable = false;
    std::optional<thrift2::Family> family{};
    std::optional<thrift2::Family> stampFamily{};
};

Result<Description> describe(Cluster& cluster, const Layout& layout, Deadline deadline);

/// What a writer needs to know of a table that is ready.
struct Setup {
    /// The families would keep cells for longer than the layout's TTL, so each write must carry its own.
    bool needsCellTtl = false;
    bool keepsVersions = false;
};

/// Creates what is missing of the layout, and the table of notes, on the first of `clusters`, and on each of
/// the others that answers: replication to a cluster stops at the first cell that it has no place for.
/// A new copy that may lack rows is noted as partial.
/// Settings that exist are never changed. It refuses those under which rows or versions would be lost.
Result<Setup> setUp(const Clusters& clusters, const Layout& layout, Deadline deadline);

} // namespace penstock::hbase
