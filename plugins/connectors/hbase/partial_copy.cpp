#include "plugins/connectors/hbase/partial_copy.h"

#include "core/model/log.h"
#include "plugins/connectors/hbase/row_reader.h"

#include <algorithm>

namespace penstock::hbase {
namespace {

constexpr std::string_view partial = "partial";

Layout notesFor(const Layout& layout) {
    return Layout::ofNotes(layout.space, fmt::format("copy:{}:{}", layout.table, layout.family), {});
}

bool mayHaveRows(const std::shared_ptr<Cluster>& cluster, Layout layout, Deadline deadline) {
    // So that rows count whatever the format of their keys.
    layout.isSalted = false;
    bool hasRows = false;
    const auto stopAtFirst = [&](const std::string&, const HeldRow&) {
        hasRows = true;
        return false;
    };
    RowReader reader(cluster, std::move(layout));
    return !reader.scan({}, RowReader::Depth::Presence, 1, deadline, stopAtFirst) || hasRows;
}

} // namespace

Result<bool> isPartialCopy(const std::shared_ptr<Cluster>& cluster, const Layout& layout, Deadline deadline) {
    const std::array key{TRY(cluster->id(deadline))};
    const auto notes = TRY(RowReader(cluster, notesFor(layout)).rows(key, RowReader::Depth::Cells, deadline));
    return std::ranges::contains(notes.front().cells, partial, &thrift2::Cell::value);
}

Result<void> noteCopy(Cluster& cluster, const Layout& layout, bool isPartial, Deadline deadline) {
    const Layout notes = notesFor(layout);
    thrift2::Put put;
    put.key = notes.rowKey(TRY(cluster.id(deadline)));
    put.cells = {cellOf(notes.family, "state", isPartial ? partial : "whole")};
    return cluster.call(Cluster::Repeat::AfterALoss, deadline,
                        [&](auto& gateway) { gateway.putMultiple(notes.fullName(), {put}); });
}

Result<void> noteNewCopy(Cluster& cluster, const Clusters& clusters, const Layout& layout,
                         Deadline deadline) {
    const bool isPartial = std::ranges::any_of(clusters, [&](const auto& other) {
        return other.get() != &cluster && mayHaveRows(other, layout, shareOf(deadline, 4));
    });
    if (isPartial) {
        log::warning("{0} is new on cluster {1}, and may lack rows that another has. Until a sync into it "
                     "ends, or `penstock vouch --cluster {1}`, a key that it lacks gets 503 there",
                     layout.fullName(), cluster.name());
    }
    return noteCopy(cluster, layout, isPartial, deadline);
}

} // namespace penstock::hbase
