#pragma once

#include "batch.hpp"
#include "links.hpp"

namespace mtgauge {

// For each segment, the links that Meteor 1.5 chooses, in reference order. It chooses among the
// exact matches, which are found here, and the `inexact` links. Words are separated by white space.
LinksBySegment meteor_alignments(const Column& hypotheses, const Column& references,
                                 const LinksBySegment& inexact, Interrupt& interrupt);

}  // namespace mtgauge
