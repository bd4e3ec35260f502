#pragma once

#include <QPointF>

#include <vector>

namespace penstock {

/// For each task, the positions of those that it needs. There is no cycle.
using Needs = std::vector<std::vector<int>>;

struct GraphLayout {
    struct Edge {
        int from;
        int to;
        std::vector<QPointF> via; ///< Where it passes each layer between its ends.
    };

    /// `x` is the layer, and `y` is in rows. Tasks in one layer are at least a row apart.
    std::vector<QPointF> places;
    std::vector<Edge> edges;
};

/// Puts each task in a later layer than all that it needs, in an order that makes few edges cross.
GraphLayout layOut(const Needs& needs);

/// The chain of tasks that takes longest, from its first.
std::vector<int> criticalPath(const Needs& needs, const std::vector<double>& durations);

} // namespace penstock
