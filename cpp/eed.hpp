#pragma once

#include "batch.hpp"

namespace mtgauge {

// Fills each row with the extended edit distance, from 0 to 1, of texts that are already padded.
void eed_statistics(const Column& hypotheses, const Column& references, Rows rows,
                    Interrupt& interrupt);

}  // namespace mtgauge
