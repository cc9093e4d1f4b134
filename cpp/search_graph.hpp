// The graph that a search leaves behind, and its paths from the best one down.
#pragma once

#include <algorithm>
#include <compare>
#include <functional>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

namespace mtgauge {

// A way to reach a node: from an earlier one, by an option, with this score for the whole way.
struct Edge {
    int from, option;
    double score;
};

// The edges into each node, best first. Paths lead from node 0 to the last node, the goal.
using SearchGraph = std::vector<std::vector<Edge>>;

// A path is a better one with one more detour, nearer the start than the others, by which it takes
// a node's next best edge. So each path is met once, and after all that beat it.
class BestPaths {
  public:
    explicit BestPaths(const SearchGraph& graph) : graph_(graph) { waiting_.push({0, -1, 0}); }

    // The options along the next path.
    std::optional<std::vector<int>> next() {
        if (waiting_.empty()) return std::nullopt;
        const Detour detour = waiting_.top();
        waiting_.pop();
        std::vector<size_t> ranks(detour.depth + 1);
        if (detour.parent >= 0) {
            const std::vector<size_t>& before = taken_[detour.parent];
            std::copy_n(before.begin(), std::min(before.size(), ranks.size()), ranks.begin());
            ++ranks.back();
        }
        std::vector<int> options;
        for (size_t node = graph_.size() - 1, depth = 0; node != 0; ++depth) {
            const std::vector<Edge>& edges = graph_[node];
            const size_t rank = depth < ranks.size() ? ranks[depth] : 0;
            if (depth >= detour.depth && rank + 1 < edges.size()) {
                const double loss = detour.loss + edges[rank].score - edges[rank + 1].score;
                waiting_.push({loss, static_cast<int>(taken_.size()), depth});
            }
            if (edges[rank].option >= 0) options.push_back(edges[rank].option);
            node = edges[rank].from;
        }
        taken_.push_back(std::move(ranks));
        std::ranges::reverse(options);
        return options;
    }

  private:
    struct Detour {
        double loss;  // against the best path
        int parent;
        size_t depth;  // in edges from the goal

        auto operator<=>(const Detour&) const = default;
    };

    const SearchGraph& graph_;
    std::vector<std::vector<size_t>> taken_;  // each path's edges by rank, up to its last detour
    std::priority_queue<Detour, std::vector<Detour>, std::greater<>> waiting_;
};

}  // namespace mtgauge
