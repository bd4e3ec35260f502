#pragma once

#include "plugins/connectors/hbase/cluster.h"
#include "plugins/connectors/hbase/layout.h"

// Replication sends no rows from before a cluster joined, so its copy of a table may lack some. A note on
// that cluster says so. It goes by the cluster's id, since notes are replicated too. A copy without one is
// whole.
namespace penstock::hbase {

Result<bool> isPartialCopy(const std::shared_ptr<Cluster>& cluster, const Layout& layout, Deadline deadline);

/// The cluster must have the table of notes.
Result<void> noteCopy(Cluster& cluster, const Layout& layout, bool isPartial, Deadline deadline);

/// For a copy that is about to be created on `cluster`: notes it as partial if another of `clusters` has rows
/// of the table, or cannot say.
Result<void> noteNewCopy(Cluster& cluster, const Clusters& clusters, const Layout& layout, Deadline deadline);

} // namespace penstock::hbase
