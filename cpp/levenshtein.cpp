#include "levenshtein.hpp"

#include <algorithm>

namespace mtgauge {

void Levenshtein::aim_at(SymbolView reference, size_t alphabet) {
    reference_ = reference;
    blocks_ = (reference.size() + 63) / 64;
    places_.index(reference, alphabet);
}

size_t Levenshtein::distance(SymbolView hypothesis) {
    if (blocks_ == 1) {  // most sentences; the row then stays in registers
        BitRow block;
        for (const Symbol symbol : hypothesis) {
            Carry carry;
            block = block.below(places_.window(symbol, 0), carry);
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

void Levenshtein::advance(const BitRow* above, BitRow* row, Symbol symbol) {
    Carry carry;
    for (size_t b = 0, blocks = blocks_; b < blocks; ++b) {
        row[b] = above[b].below(places_.window(symbol, 64 * b), carry);
    }
    interrupt_.worked(1 + blocks_ / 4);
}

size_t Levenshtein::cell(const BitRow* row, size_t i, size_t j) const {
    size_t value = i;
    for (size_t b = 0; 64 * b < j; ++b) {
        value += row[b].rise_over(low_bits(static_cast<int>(j - 64 * b)));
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
