#include "bleu.hpp"

#include <algorithm>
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
        matched.assign(orders * length, 0);
        for (const Column& column : references) {
            if (!column[segment]) continue;
            encoder.encode(*column[segment], reference);
            reference_length = closer_length(reference_length, reference.size(), length);
            // A match in any reference counts, which clips by the largest count in any one.
            matcher.match(hypothesis, reference, encoder.alphabet(), orders,
                          [&](size_t n, size_t end, bool is_match) {
                              matched[n * length + end] |= is_match;
                          });
            interrupt.worked(orders * (length + reference.size()));
        }
        row[0] = static_cast<double>(length);
        row[1] = static_cast<double>(reference_length);
        for (size_t n = 0; n < std::min(orders, length); ++n) {
            const auto first = matched.begin() + n * length;
            row[2 + n] = static_cast<double>(std::count(first, first + length, 1));
            row[2 + orders + n] = static_cast<double>(count_ngrams(length, n + 1));
        }
    }
}

}  // namespace mtgauge
