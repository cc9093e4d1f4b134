#pragma once

#include "batch.hpp"

namespace mtgauge {

struct ChrfOptions {
    size_t char_order;
    size_t word_order;
    bool whitespace;
};

// Fills each row with the hypothesis n-grams, reference n-grams and matches of each order,
// characters before words. A segment without a reference keeps its zeros.
void chrf_statistics(const Column& hypotheses, const Column& references, ChrfOptions options,
                     Rows rows, Interrupt& interrupt);

}  // namespace mtgauge
