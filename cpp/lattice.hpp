#pragma once

#include <vector>

#include "batch.hpp"

namespace mtgauge {

// Arcs lead from lower states to higher ones. Paths begin at state 0 and end at the highest.
struct Arc {
    int source, target;
    int word;   // negative on an arc that has none
    int edits;  // what it costs to take the arc
};

using Lattice = std::vector<Arc>;

// A path through each lattice, as the numbers of its arcs.
struct PathPair {
    int edits;
    std::vector<int> hypothesis, reference;
};

// The two paths that are fewest edits apart; of those, a pair with the longest reference.
PathPair closest_paths(const Lattice& hypotheses, const Lattice& references, Interrupt& interrupt);

}  // namespace mtgauge
