// The search of a phrase-based decoder (Koehn, Och and Marcu 2003), by the conventions of Moses.
#pragma once

#include <array>
#include <vector>

#include "batch.hpp"
#include "language_model.hpp"

namespace mtgauge {

constexpr int kMostSourceWords = 256;
constexpr size_t kMostLanguageModels = 4;

// The features that depend on a phrase's neighbours: distortion; monotone, swap and discontinuous
// towards the previous phrase; the same towards the next; and each language model.
constexpr size_t kDistortion = 0, kBackward = 1, kForward = 4, kLanguageModels = 7;
using ContextFeatures = std::array<double, kLanguageModels + kMostLanguageModels>;

// One way to translate the source words [start, end).
struct PhraseOption {
    int start, end;
    Words words;
    double score;     // weighted, of the features that need no context
    double estimate;  // with the language models' opinion of the words alone
    std::array<double, 6> reordering;
};

struct SearchSettings {
    std::vector<const LanguageModel*> language_models;
    ContextFeatures weights;
    int distortion_limit;  // none if negative
    bool early_distortion;
    size_t stack_size;
    double beam_width;  // how far below a stack's best a hypothesis may score
    size_t count;       // of derivations to give
    bool distinct;      // only the best derivation of each text
};

struct Derivation {
    std::vector<int> options;
    ContextFeatures features;
};

// The best derivations, best first. Each word needs an option that covers it alone.
std::vector<Derivation> decode(int length, const std::vector<PhraseOption>& options,
                               const SearchSettings& settings, Interrupt& interrupt);

}  // namespace mtgauge
