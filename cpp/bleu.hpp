#pragma once

#include <vector>

#include "batch.hpp"
#include "tokenizer.hpp"

namespace mtgauge {

// Fills each row with the hypothesis length, the closest reference length, the matches of each
// order, and the hypothesis n-grams of each order.
void bleu_statistics(const Column& hypotheses, const std::vector<Column>& references,
                     Splitting splitting, size_t orders, Rows rows, Interrupt& interrupt);

// From Chen and Cherry 2014, "A Systematic Comparison of Smoothing Techniques".
enum class Smoothing { kNone, kExp, kFloor, kAddK };

struct BleuOptions {
    Smoothing smoothing;
    double value;
    bool effective_order;
};

// The score of such a row, or of a sum of them.
double bleu_score(std::span<const double> row, const BleuOptions& options);

}  // namespace mtgauge
