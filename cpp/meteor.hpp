#pragma once

#include <vector>

#include "batch.hpp"

namespace mtgauge {

// Words of the hypothesis that may stand for words of the reference. Stage 0 is exact matching.
struct Link {
    int reference, reference_length, hypothesis, hypothesis_length, stage;
};

// For each segment, the links that Meteor 1.5 chooses, in reference order. It chooses among the
// exact matches, which are found here, and the `inexact` links. Words are separated by white space.
std::vector<std::vector<Link>> meteor_alignments(const Column& hypotheses, const Column& references,
                                                 const std::vector<std::vector<Link>>& inexact,
                                                 Interrupt& interrupt);

}  // namespace mtgauge
