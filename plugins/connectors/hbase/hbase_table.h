#pragma once

#include "plugins/connectors/hbase/cluster.h"
#include "plugins/connectors/hbase/layout.h"

namespace penstock::hbase {

struct TableOptions {
    std::size_t parallelCalls = 1;
    /// Applications write to it during loads, so even a renewal must be atomic.
    bool isShared = false;
    /// A table that only the other clusters have is an error, rather than empty, and so is a key that a
    /// partial copy lacks.
    bool isForServing = false;
    /// Reads that the first cluster does not answer go to the others.
    bool failsOver = false;
};

/// The table on the first of the clusters, which replicate to each other. It asks nothing of them yet.
std::unique_ptr<RowTable> openTable(Clusters clusters, const Layout& layout, TableOptions options);

} // namespace penstock::hbase
