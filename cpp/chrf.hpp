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

struct NgramCounts {
    double hypothesis, reference, matches;
};

// The score of the `counts(n)` of each order. The operations are in sacreBLEU's sequence, as the
// last bit decides between references that tie.
template <typename Counts>
double chrf_score(size_t orders, double beta, bool eps_smoothing, Counts counts) {
    constexpr double kEpsilon = 1e-16;
    const double weight = beta * beta;
    const auto f_score = [weight](double precision, double recall, double otherwise) {
        const double denominator = weight * precision + recall;
        return denominator != 0 ? (1 + weight) * precision * recall / denominator : otherwise;
    };
    double precisions = 0, recalls = 0, f_scores = 0, present = 0;
    for (size_t n = 0; n < orders; ++n) {
        const auto [hypothesis, reference, matches] = counts(n);
        if (eps_smoothing) {
            f_scores += f_score(hypothesis > 0 ? matches / hypothesis : kEpsilon,
                                reference > 0 ? matches / reference : kEpsilon, kEpsilon);
        } else if (hypothesis > 0 && reference > 0) {
            precisions += matches / hypothesis;
            recalls += matches / reference;
            ++present;
        }
    }
    if (eps_smoothing) return 100 * f_scores / static_cast<double>(orders);
    return present > 0 ? 100 * f_score(precisions / present, recalls / present, 0) : 0;
}

}  // namespace mtgauge
