#pragma once

#include <string_view>
#include <vector>

#include "batch.hpp"

namespace mtgauge {

// Words of the hypothesis that may stand for words of the reference. Stage 0 is exact matching.
struct Link {
    int reference, reference_length, hypothesis, hypothesis_length, stage;
};

using LinksBySegment = std::vector<std::vector<Link>>;

// Links the differing words that share a key, such as a stem or a sense, in the order of the
// reference and then of the hypothesis. `keys` has those of each word of the `vocabulary`. Both
// words and keys are separated by white space.
LinksBySegment word_links(const Column& hypotheses, const Column& references,
                          const Column& vocabulary, const Column& keys, int stage,
                          Interrupt& interrupt);

// The lines of a sorted text that begin with `prefix`.
std::string_view lines_beginning(std::string_view text, std::string_view prefix);

}  // namespace mtgauge
