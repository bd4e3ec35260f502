#include "gui/pages/pipelines/graph_layout.h"

#include <algorithm>
#include <ranges>

namespace penstock {
namespace {

std::vector<int> inOrderOfNeeds(const Needs& needs) {
    Needs dependents(needs.size());
    std::vector<std::size_t> open;
    std::vector<int> order;
    for (int task = 0; task < std::ssize(needs); ++task) {
        for (const int need : needs[task]) {
            dependents[need].push_back(task);
        }
        if (open.emplace_back(needs[task].size()) == 0) {
            order.push_back(task);
        }
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        std::ranges::copy_if(dependents[order[next]], std::back_inserter(order),
                             [&](int task) { return --open[task] == 0; });
    }
    return order;
}

/// A task, or the place where a long edge passes a layer.
struct Node {
    int layer = 0;
    double height = 1;
    double y = 0;
    std::vector<int> before{};
    std::vector<int> after{};
};

// Each node goes as near to the middle of its neighbours on one side as the others leave room for.
void arrange(std::vector<int>& layer, std::vector<Node>& nodes, std::vector<int> Node::* side) {
    for (const int member : layer) {
        Node& node = nodes[member];
        if (const auto& neighbours = node.*side; !neighbours.empty()) {
            node.y = std::ranges::fold_left(neighbours, 0.0,
                                            [&](double sum, int other) { return sum + nodes[other].y; }) /
                     static_cast<double>(neighbours.size());
        }
    }
    std::ranges::stable_sort(layer, {}, [&](int member) { return nodes[member].y; });

    // Nodes that would overlap form a block, which sits at the mean of their wishes.
    struct Block {
        std::size_t count;
        double height;
        double sumOfTops;
        double top() const { return sumOfTops / static_cast<double>(count); }
    };
    std::vector<Block> blocks;
    for (const int member : layer) {
        Block block{1, nodes[member].height, nodes[member].y - nodes[member].height / 2};
        for (; !blocks.empty() && blocks.back().top() + blocks.back().height > block.top();
             blocks.pop_back()) {
            const Block& above = blocks.back();
            block = {above.count + block.count, above.height + block.height,
                     above.sumOfTops + block.sumOfTops - above.height * static_cast<double>(block.count)};
        }
        blocks.push_back(block);
    }
    for (auto member = layer.begin(); const Block& block : blocks) {
        double top = block.top();
        for (std::size_t placed = 0; placed < block.count; ++placed) {
            Node& node = nodes[*member++];
            node.y = top + node.height / 2;
            top += node.height;
        }
    }
}

} // namespace

GraphLayout layOut(const Needs& needs) {
    // Past this many, long edges go straight.
    constexpr std::size_t mostNodes = 100'000;
    std::vector<Node> nodes(needs.size());
    GraphLayout layout;
    std::vector<std::vector<int>> passes;
    for (const int task : inOrderOfNeeds(needs)) {
        for (const int need : needs[task]) {
            nodes[task].layer = std::max(nodes[task].layer, nodes[need].layer + 1);
        }
        for (const int need : needs[task]) {
            layout.edges.push_back({need, task, {}});
            auto& chain = passes.emplace_back();
            int last = need;
            const auto link = [&](int next) {
                nodes[last].after.push_back(next);
                nodes[next].before.push_back(std::exchange(last, next));
            };
            while (nodes[last].layer + 1 < nodes[task].layer && nodes.size() < mostNodes) {
                nodes.push_back({nodes[last].layer + 1, 0.2});
                link(chain.emplace_back(nodes.size() - 1));
            }
            link(task);
        }
    }

    std::vector<std::vector<int>> layers;
    for (int node = 0; node < std::ssize(nodes); ++node) {
        layers.resize(std::max<std::size_t>(layers.size(), nodes[node].layer + 1));
        layers[nodes[node].layer].push_back(node);
    }
    for (int sweep = 0; sweep < 7; ++sweep) {
        std::ranges::for_each(layers, [&](auto& layer) {
            arrange(layer, nodes, sweep % 2 == 0 ? &Node::before : &Node::after);
        });
        std::ranges::reverse(layers);
    }

    const auto placeOf = [&](std::size_t node) { return QPointF(nodes[node].layer, nodes[node].y); };
    layout.places.assign_range(std::views::iota(0UZ, needs.size()) | std::views::transform(placeOf));
    for (auto [edge, chain] : std::views::zip(layout.edges, passes)) {
        edge.via.assign_range(chain | std::views::transform(placeOf));
    }
    return layout;
}

std::vector<int> criticalPath(const Needs& needs, const std::vector<double>& durations) {
    std::vector<double> ends(needs.size());
    std::vector<int> previous(needs.size(), -1);
    int last = -1;
    for (const int task : inOrderOfNeeds(needs)) {
        if (!needs[task].empty()) {
            previous[task] = std::ranges::max(needs[task], {}, [&](int need) { return ends[need]; });
        }
        ends[task] = durations[task] + (previous[task] >= 0 ? ends[previous[task]] : 0);
        last = last < 0 || ends[task] >= ends[last] ? task : last;
    }
    std::vector<int> path;
    for (; last >= 0; last = previous[last]) {
        path.push_back(last);
    }
    std::ranges::reverse(path);
    return path;
}

} // namespace penstock
