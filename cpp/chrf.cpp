#include "chrf.hpp"

#include <algorithm>

#include "ngram_matcher.hpp"
#include "symbols.hpp"

namespace mtgauge {
namespace {

// N-grams within a shared beginning or ending match for certain. Cuts off all of those but the
// `context` symbols that longer n-grams reach into, and returns the matches that each order loses.
size_t trim_shared_ends(SymbolView& a, SymbolView& b, size_t context) {
    const auto surplus = [context](size_t shared) { return shared - std::min(shared, context); };
    const size_t front = surplus(std::ranges::mismatch(a, b).in1 - a.begin());
    a = a.subspan(front);
    b = b.subspan(front);
    const auto last_difference = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first;
    const size_t back = surplus(last_difference - a.rbegin());
    a = a.first(a.size() - back);
    b = b.first(b.size() - back);
    return front + back;
}

}  // namespace

void chrf_statistics(const Column& hypotheses, const Column& references, ChrfOptions options,
                     Rows rows, Interrupt& interrupt) {
    CharacterEncoder characters(options.whitespace);
    WordEncoder words(Splitting::kChrfWords);
    NgramMatcher matcher;
    Symbols hypothesis, reference;

    const auto count = [&](auto& encoder, size_t segment, size_t orders, std::span<double> row) {
        if (orders == 0) return;
        encoder.clear();
        encoder.encode(hypotheses[segment].value(), hypothesis);
        encoder.encode(*references[segment], reference);
        SymbolView output = hypothesis, goal = reference;
        const size_t trimmed = trim_shared_ends(output, goal, orders - 1);
        const auto matches = matcher.match(output, goal, encoder.alphabet(), orders);
        // An order that the reference is too short for does not count against the hypothesis.
        for (size_t n = 0; n < std::min(orders, reference.size()); ++n) {
            row[3 * n] = static_cast<double>(count_ngrams(hypothesis.size(), n + 1));
            row[3 * n + 1] = static_cast<double>(count_ngrams(reference.size(), n + 1));
            row[3 * n + 2] = static_cast<double>(matches[n] + trimmed);
        }
        interrupt.worked(orders * (hypothesis.size() + reference.size()) / 4);
    };

    for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
        if (!references[segment]) continue;
        count(characters, segment, options.char_order, rows[segment]);
        count(words, segment, options.word_order, rows[segment].subspan(3 * options.char_order));
    }
}

}  // namespace mtgauge
