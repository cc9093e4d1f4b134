#include "bleu.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "ngram_matcher.hpp"
#include "symbols.hpp"

namespace mtgauge {
namespace {

// The shorter of two lengths wins when they are equally far from the target.
size_t closer_length(size_t a, size_t b, size_t target) {
    const auto distance = [target](size_t length) {
        return std::pair(std::max(length, target) - std::min(length, target), length);
    };
    return distance(a) < distance(b) ? a : b;
}

}  // namespace

void bleu_statistics(const Column& hypotheses, const std::vector<Column>& references,
                     Splitting splitting, size_t orders, Rows rows, Interrupt& interrupt) {
    WordEncoder encoder(splitting);
    NgramMatcher matcher;
    Symbols hypothesis, reference;
    std::vector<uint16_t> matched;  // by order and end: has any reference matched this n-gram?
    for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
        encoder.clear();
        encoder.encode(hypotheses[segment].value(), hypothesis);
        const size_t length = hypothesis.size();
        const std::span<double> row = rows[segment];
        size_t reference_length = std::numeric_limits<size_t>::max();
        const bool is_single = references.size() == 1;
        if (!is_single) matched.assign(orders * length, 0);
        for (const Column& column : references) {
            if (!column[segment]) continue;
            encoder.encode(*column[segment], reference);
            reference_length = closer_length(reference_length, reference.size(), length);
            if (is_single) {
                std::ranges::copy(matcher.match(hypothesis, reference, encoder.alphabet(), orders),
                                  &row[2]);
            } else {
                // A match in any reference counts, which clips by the largest count in any one.
                matcher.match(hypothesis, reference, encoder.alphabet(), orders,
                              [&](size_t n, size_t end, bool is_match) {
                                  matched[n * length + end] |= is_match;
                              });
            }
            interrupt.worked(orders * (length + reference.size()));
        }
        row[0] = static_cast<double>(length);
        row[1] = static_cast<double>(reference_length);
        for (size_t n = 0; n < std::min(orders, length); ++n) {
            row[2 + orders + n] = static_cast<double>(count_ngrams(length, n + 1));
            if (is_single) continue;
            const auto first = matched.begin() + n * length;
            row[2 + n] = static_cast<double>(std::count(first, first + length, 1));
        }
    }
}

double bleu_score(std::span<const double> row, const BleuOptions& options) {
    const size_t orders = (row.size() - 2) / 2;
    if (!(row[2] > 0)) return 0;  // without a single match, however it is smoothed
    double logs = 0, present = 0, halved = 1;
    for (size_t n = 0; n < orders; ++n) {
        double matches = row[2 + n], ngrams = row[2 + orders + n];
        if (options.smoothing == Smoothing::kAddK && n > 0) {
            matches += options.value;
            ngrams += options.value;
        } else if (options.smoothing == Smoothing::kExp && matches == 0) {
            matches = halved /= 2;
        } else if (options.smoothing == Smoothing::kFloor && matches == 0) {
            matches = options.value;
        }
        if (ngrams == 0 && !options.effective_order) return 0;
        if (ngrams == 0) continue;
        logs += std::log(matches / ngrams);
        ++present;
    }
    const double brevity = row[0] > 0 && row[0] < row[1] ? std::exp(1 - row[1] / row[0]) : 1;
    return 100 * brevity * std::exp(logs / std::max(present, 1.0));
}

}  // namespace mtgauge
