#pragma once

#include <vector>

#include "batch.hpp"
#include "tokenizer.hpp"

namespace mtgauge {

// Fills each row with the hypothesis length, the closest reference length, the matches of each
// order, and the hypothesis n-grams of each order.
void bleu_statistics(const Column& hypotheses, const std::vector<Column>& references,
                     Splitting splitting, size_t orders, Rows rows, Interrupt& interrupt);

}  // namespace mtgauge
