// CharacTER: shift words, then edit characters.
#include "character.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "levenshtein.hpp"
#include "shifts.hpp"
#include "symbols.hpp"

namespace mtgauge {
namespace {

size_t shared_start(SymbolView a, SymbolView b) {
    return std::ranges::mismatch(a, b).in1 - a.begin();
}

class CharacterEdits {
  public:
    CharacterEdits(double budget, Interrupt& interrupt)
        : budget_(budget), levenshtein_(interrupt) {}

    double rate(std::string_view hypothesis, std::string_view reference) {
        encoder_.clear();
        spellings_.clear();
        encode(hypothesis, original_);
        encode(reference, reference_);
        if (original_ == reference_) return 0;
        if (original_.empty() || reference_.empty()) return 1;
        if (!shift_words()) return std::numeric_limits<double>::quiet_NaN();
        characters_.clear();
        characters_.encode(text_of(shifted_), output_characters_);
        characters_.encode(text_of(reference_), goal_characters_);
        levenshtein_.aim_at(goal_characters_, characters_.alphabet());
        const auto edits = static_cast<double>(levenshtein_.distance(output_characters_));
        return std::min(1.0, (edits + shift_cost()) / output_characters_.size());
    }

  private:
    void encode(std::string_view text, Symbols& symbols) {
        const auto words = encoder_.encode(text, symbols);
        spellings_.resize(encoder_.alphabet());
        for (size_t i = 0; i < words.size(); ++i) spellings_[symbols[i]] = words[i];
    }

    std::string text_of(const Symbols& words) const {
        std::string text;
        for (const Symbol word : words) text.append(spellings_[word]).push_back(' ');
        text.pop_back();
        return text;
    }

    // The original tracks a rate by subtracting each gain from it. Rounding then lets a move that
    // gains nothing pass now and again, and so it does here. False if the budget runs out.
    bool shift_words() {
        shifted_ = original_;
        levenshtein_.aim_at(reference_, encoder_.alphabet());
        const auto words = static_cast<double>(reference_.size());
        const double round_cost = steps_of_a_round();
        double rate = levenshtein_.distance(shifted_) / words;
        for (double spent = round_cost; spent <= budget_; spent += round_cost) {
            const double gain = rate - find_best_move() / words;
            if (gain <= 0) return true;
            shifted_.swap(best_);
            rate -= gain;
        }
        return false;
    }

    double steps_of_a_round() const {
        double moves = 0;
        for (const Symbol word : original_) moves += std::ranges::count(reference_, word);
        return moves * original_.size() * (reference_.size() / 64 + 1);
    }

    // Leaves the words after the best move in `best_`, and gives their distance.
    size_t find_best_move() {
        const auto by_spelling = [this](Symbol word) { return spellings_[word]; };
        size_t lowest = std::numeric_limits<size_t>::max();
        for (size_t i = 0; i < shifted_.size(); ++i) {
            for (size_t j = 0; j < reference_.size(); ++j) {
                if (i == j || shifted_[i] != reference_[j]) continue;
                move_phrase(i, j);
                const size_t distance = levenshtein_.distance(trial_);
                if (distance > lowest) continue;
                if (distance < lowest || std::ranges::lexicographical_compare(
                                             best_, trial_, {}, by_spelling, by_spelling)) {
                    lowest = distance;
                    best_.swap(trial_);
                }
            }
        }
        return lowest;
    }

    void move_phrase(size_t start, size_t place) {
        const size_t length = shared_start(SymbolView(shifted_).subspan(start),
                                           SymbolView(reference_).subspan(place));
        const size_t destination = std::min(place, shifted_.size() - length);
        trial_ = shifted_;
        const Shift shift{static_cast<int>(start), static_cast<int>(length),
                          static_cast<int>(destination)};
        Exchange(shift).apply(shifted_, trial_);
    }

    // Each phrase that has moved to the right costs the mean length of its words.
    double shift_cost() const {
        double cost = 0;
        for (size_t i = 0; i < original_.size(); ++i) {
            const auto found = std::find(shifted_.begin() + i, shifted_.end(), original_[i]);
            if (found == shifted_.begin() + i || found == shifted_.end()) continue;
            const SymbolView rest = SymbolView(original_).subspan(i);
            const size_t length = shared_start(rest, {found, shifted_.end()});
            double letters = 0;
            for (const Symbol word : rest.first(length)) {
                const std::string_view bytes = spellings_[word];
                letters += bytes.size() - std::ranges::count_if(bytes, is_continuation);
            }
            cost += letters / length;
            i += length - 1;
        }
        return cost;
    }

    double budget_;
    Levenshtein levenshtein_;
    WordEncoder encoder_{Splitting::kSpaces};
    CharacterEncoder characters_{true};
    std::vector<std::string_view> spellings_;
    Symbols original_, reference_, shifted_, trial_, best_, output_characters_, goal_characters_;
};

}  // namespace

void character_statistics(const Column& hypotheses, const Column& references, double budget,
                          Rows rows, Interrupt& interrupt) {
    CharacterEdits edits(budget, interrupt);
    for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
        if (!references[segment]) continue;
        rows[segment][0] = edits.rate(hypotheses[segment].value(), *references[segment]);
    }
}

}  // namespace mtgauge
