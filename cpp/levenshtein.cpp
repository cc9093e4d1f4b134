#include "levenshtein.hpp"

#include <algorithm>
#include <bit>

namespace mtgauge {

void Levenshtein::aim_at(SymbolView reference, size_t alphabet) {
    reference_ = reference;
    blocks_ = (reference.size() + 63) / 64;
    places_.index(reference, alphabet);
}

size_t Levenshtein::distance(SymbolView hypothesis) {
    if (blocks_ == 1) {  // most sentences; the row then stays in registers
        Block block;
        for (const Symbol symbol : hypothesis) {
            Carry carry;
            block = below(block, places_.window(symbol, 0), carry);
        }
        interrupt_.worked(hypothesis.size());
        return cell(&block, hypothesis.size(), reference_.size());
    }
    row_.assign(blocks_, {});
    for (const Symbol symbol : hypothesis) advance(row_.data(), row_.data(), symbol);
    return cell(row_.data(), hypothesis.size(), reference_.size());
}

const std::string& Levenshtein::steps(SymbolView hypothesis) {
    size_t i = hypothesis.size(), j = reference_.size();
    const auto stretch_of = [](size_t row) { return (row - 1) / kStretch * kStretch; };
    row_.assign(blocks_, {});
    kept_rows_ = row_;
    for (size_t row = 1; i > 0 && row <= stretch_of(i); ++row) {
        advance(row_.data(), row_.data(), hypothesis[row - 1]);
        if (row % kStretch == 0) kept_rows_.insert(kept_rows_.end(), row_.begin(), row_.end());
    }
    steps_.clear();
    while (i > 0 && j > 0) trace_stretch(hypothesis, stretch_of(i), i, j);
    steps_.append(i, 'I').append(j, 'D');
    std::ranges::reverse(steps_);
    return steps_;
}

// Moves (i, j) back until it reaches the row `first`, or column 0.
void Levenshtein::trace_stretch(SymbolView hypothesis, size_t first, size_t& i, size_t& j) {
    stretch_.resize((i - first + 1) * blocks_);
    const auto row = [&](size_t number) { return &stretch_[(number - first) * blocks_]; };
    std::copy_n(&kept_rows_[first / kStretch * blocks_], blocks_, row(first));
    for (size_t n = first; n < i; ++n) advance(row(n), row(n + 1), hypothesis[n]);
    for (size_t cost = cell(row(i), i, j); i > first && j > 0;) {
        char step = 'D';
        if (hypothesis[i - 1] == reference_[j - 1]) {
            step = '=';
        } else if (cell(row(i - 1), i - 1, j - 1) < cost) {
            step = 'S';
        } else if (cell(row(i - 1), i - 1, j) < cost) {
            step = 'I';
        }
        i -= step != 'D';
        j -= step != 'I';
        cost -= step != '=';
        steps_.push_back(step);
    }
}

inline Levenshtein::Block Levenshtein::below(Block above, uint64_t equal, Carry& carry) {
    const auto [rises, falls] = above;
    equal |= carry.shrank;
    const uint64_t as_diagonal = (((equal & rises) + rises) ^ rises) | equal | falls;
    const uint64_t grew = falls | ~(as_diagonal | rises), shrank = as_diagonal & rises;
    const uint64_t grew_left = grew << 1 | carry.grew, shrank_left = shrank << 1 | carry.shrank;
    carry = {grew >> 63, shrank >> 63};
    return {shrank_left | ~(as_diagonal | grew_left), grew_left & as_diagonal};
}

void Levenshtein::advance(const Block* above, Block* row, Symbol symbol) {
    Carry carry;
    for (size_t b = 0, blocks = blocks_; b < blocks; ++b) {
        row[b] = below(above[b], places_.window(symbol, 64 * b), carry);
    }
    interrupt_.worked(1 + blocks_ / 4);
}

size_t Levenshtein::cell(const Block* row, size_t i, size_t j) const {
    size_t value = i;
    for (size_t b = 0; 64 * b < j; ++b) {
        const uint64_t columns = low_bits(static_cast<int>(j - 64 * b));
        value += std::popcount(row[b].rises & columns);
        value -= std::popcount(row[b].falls & columns);
    }
    return value;
}

void levenshtein_statistics(const Column& hypotheses, const Column& references,
                            std::optional<Splitting> splitting, Rows rows, Interrupt& interrupt) {
    Levenshtein levenshtein(interrupt);
    Symbols hypothesis, reference;
    const auto fill = [&](auto encoder) {
        for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
            if (!references[segment]) continue;
            encoder.clear();
            encoder.encode(hypotheses[segment].value(), hypothesis);
            encoder.encode(*references[segment], reference);
            levenshtein.aim_at(reference, encoder.alphabet());
            const std::string& steps = levenshtein.steps(hypothesis);
            for (size_t k = 0; k < 3; ++k) {
                rows[segment][k] = static_cast<double>(std::ranges::count(steps, "SDI"[k]));
            }
            rows[segment][3] = static_cast<double>(reference.size());
        }
    };
    splitting ? fill(WordEncoder(*splitting)) : fill(CharacterEncoder(true));
}

std::string levenshtein_steps(SymbolView hypothesis, SymbolView reference, Interrupt& interrupt) {
    Symbol largest = 0;
    for (const SymbolView side : {hypothesis, reference}) {
        for (const Symbol symbol : side) largest = std::max(largest, symbol);
    }
    Levenshtein levenshtein(interrupt);
    levenshtein.aim_at(reference, size_t{largest} + 1);
    return levenshtein.steps(hypothesis);
}

}  // namespace mtgauge
