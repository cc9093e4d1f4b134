#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "batch.hpp"
#include "tokenizer.hpp"

namespace mtgauge {

// N-grams of words, or without a way of splitting, of characters.
struct NgramKind {
    std::optional<Splitting> splitting;
    bool whitespace;
    size_t orders;
};

// Fills the zeroed `matches` [order, hypothesis, reference] with the clipped matches of every pair,
// and gives the length of each text. The first `hypotheses` texts are the hypotheses, and the last
// `references` are the references: either the rest, or all of them again.
std::vector<size_t> shared_ngrams(const Column& texts, size_t hypotheses, size_t references,
                                  NgramKind kind, int32_t* matches, Interrupt& interrupt);

}  // namespace mtgauge
