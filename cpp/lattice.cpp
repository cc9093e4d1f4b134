// The edit distance table, with the states of two lattices for its rows and columns.
#include "lattice.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <stdexcept>

namespace mtgauge {
namespace {

// An edit outweighs any number of reference words, each of which lowers the cost by one.
using Cost = int64_t;
constexpr Cost kEdit = Cost{1} << 32;
constexpr Cost kUnreachable = std::numeric_limits<Cost>::max() / 2;
constexpr int kNoArc = -1;

std::vector<std::vector<int>> arcs_by_target(const Lattice& lattice) {
    std::vector<std::vector<int>> incoming(1);
    for (int number = 0; number < std::ssize(lattice); ++number) {
        const Arc& arc = lattice[number];
        if (arc.source < 0 || arc.source >= arc.target) throw std::invalid_argument("unsorted");
        incoming.resize(std::max<size_t>(incoming.size(), arc.target + 1));
        incoming[arc.target].push_back(number);
    }
    return incoming;
}

class PairTable {
  public:
    PairTable(const Lattice& hypotheses, const Lattice& references)
        : outputs_(hypotheses),
          goals_(references),
          into_output_(arcs_by_target(hypotheses)),
          into_goal_(arcs_by_target(references)),
          costs_(into_output_.size() * into_goal_.size()) {}

    void fill(Interrupt& interrupt) {
        for (size_t i = 0; i < into_output_.size(); ++i) {
            for (size_t j = i == 0 ? 1 : 0; j < into_goal_.size(); ++j) {
                costs_[i * into_goal_.size() + j] = best_step(i, j).cost;
            }
            interrupt.worked(into_output_[i].size() * goals_.size());
        }
    }

    PathPair trace() const {
        if (costs_.back() > kUnreachable / 2) throw std::invalid_argument("there is no path");
        PathPair paths{static_cast<int>((costs_.back() + kEdit - 1) / kEdit), {}, {}};
        for (size_t i = into_output_.size() - 1, j = into_goal_.size() - 1; i > 0 || j > 0;) {
            const Step step = best_step(i, j);
            if (step.output != kNoArc) {
                paths.hypothesis.push_back(step.output);
                i = outputs_[step.output].source;
            }
            if (step.goal != kNoArc) {
                paths.reference.push_back(step.goal);
                j = goals_[step.goal].source;
            }
        }
        std::ranges::reverse(paths.hypothesis);
        std::ranges::reverse(paths.reference);
        return paths;
    }

  private:
    struct Step {
        Cost cost;
        int output, goal;
    };

    Cost cell(size_t i, size_t j) const { return costs_[i * into_goal_.size() + j]; }

    Step best_step(size_t i, size_t j) const {
        Step best{kUnreachable, kNoArc, kNoArc};
        const auto consider = [&best](Cost before, int edits, bool has_goal_word, int a, int b) {
            const Cost cost = before + edits * kEdit - has_goal_word;
            if (cost < best.cost) best = {cost, a, b};
        };
        for (const int a : into_output_[i]) {
            const Arc& output = outputs_[a];
            consider(cell(output.source, j), output.edits + (output.word >= 0), false, a, kNoArc);
            for (const int b : into_goal_[j]) {
                const Arc& goal = goals_[b];
                if (output.word < 0 || goal.word < 0) continue;
                const int edits = output.edits + goal.edits + (output.word != goal.word);
                consider(cell(output.source, goal.source), edits, true, a, b);
            }
        }
        for (const int b : into_goal_[j]) {
            const Arc& goal = goals_[b];
            consider(cell(i, goal.source), goal.edits + (goal.word >= 0), goal.word >= 0, kNoArc,
                     b);
        }
        return best;
    }

    const Lattice &outputs_, &goals_;
    std::vector<std::vector<int>> into_output_, into_goal_;
    std::vector<Cost> costs_;
};

}  // namespace

PathPair closest_paths(const Lattice& hypotheses, const Lattice& references, Interrupt& interrupt) {
    PairTable table(hypotheses, references);
    table.fill(interrupt);
    return table.trace();
}

}  // namespace mtgauge
