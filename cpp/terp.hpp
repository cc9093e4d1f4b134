#pragma once

#include <vector>

#include "batch.hpp"

namespace mtgauge {

struct EditCosts {
    double insertion, deletion, substitution, shift;
};

// Words of the hypothesis that may stand for words of the reference at a price.
struct Substitute {
    int reference, reference_length, hypothesis, hypothesis_length;
    double cost;
};

struct TerpHints {
    std::vector<Substitute> substitutes;
    std::vector<bool> is_stop_word;  // by hypothesis word; a block of nothing else may not shift
};

// Fills each row with the cost of the edits. Words are separated by white space.
void terp_statistics(const Column& hypotheses, const Column& references,
                     const std::vector<TerpHints>& hints, EditCosts costs, Rows rows,
                     Interrupt& interrupt);

}  // namespace mtgauge
