#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace mtgauge {

using Words = std::vector<std::string>;

// A back-off n-gram model as an automaton. A state is the longest end of the text so far that the
// model can make use of. Scores are logarithms, in the base of those that it was given.
class LanguageModel {
  public:
    using State = uint32_t;
    using Token = uint32_t;
    static constexpr State kNoContext = 0;

    struct Ngram {
        Words words;
        double probability, backoff;
    };

    // `ngrams` must hold <unk>.
    explicit LanguageModel(std::span<const Ngram> ngrams);

    Token token(const std::string& word) const;
    State sentence_start() const { return start_; }
    Token sentence_end() const { return end_; }

    // Moves `state` past the token, and gives its score.
    double advance(State& state, Token token) const;

  private:
    struct Node {
        State context = kNoContext;  // without the last word
        Token token = 0;
        State shorter = kNoContext;  // the longest end that is a node too
        bool is_listed = false;      // and not only the beginning of a listed n-gram
        bool is_context = false;
        double probability = 0, backoff = 0;
    };

    static uint64_t key(State context, Token token) { return uint64_t{context} << 32 | token; }
    State child(State context, Token token) const;

    std::unordered_map<std::string, Token> vocabulary_;
    std::unordered_map<uint64_t, State> children_;
    std::vector<Node> nodes_{1};
    State start_ = kNoContext;
    Token unknown_ = 0, end_ = 0;
};

}  // namespace mtgauge
