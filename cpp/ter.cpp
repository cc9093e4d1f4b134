// TER's greedy search for block shifts, with the limits and tie-breaks of sacreBLEU 2.6.0.
#include "ter.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <tuple>

#include "beam_table.hpp"
#include "processor.hpp"
#include "symbols.hpp"
#include "word_places.hpp"

namespace mtgauge {
namespace {

// TER's words: any may replace any other.
struct PlainWords {
    Symbols reference;
    WordPlaces places;

    int substitution(Symbol word, int place) const { return word != reference[place]; }
    uint64_t window(Symbol word, int first) const { return places.window(word, first); }

    // A lower bound on the distance in any beam: the one without a beam, where that is cheap.
    int least_distance(SymbolView hypothesis) const {
        constexpr int kMostBlocks = 4;
        const int columns = static_cast<int>(reference.size()), blocks = (columns + 63) / 64;
        if (blocks > kMostBlocks) return 0;
        BitRow row[kMostBlocks];
        for (const Symbol word : hypothesis) {
            Carry carry;
            for (int b = 0; b < blocks; ++b) row[b] = row[b].below(window(word, 64 * b), carry);
        }
        int distance = static_cast<int>(hypothesis.size());
        for (int b = 0; b < blocks; ++b) distance += row[b].rise_over(low_bits(columns - 64 * b));
        return distance;
    }
};

// SubER's words. A symbol is a position in the hypothesis before any shift.
struct TimedWords {
    static constexpr int kForbidden = 3;  // dearer than taking one out and putting one in
    const std::vector<TimedToken>&hypothesis, &reference;

    int substitution(Symbol word, int place) const {
        const TimedToken &a = hypothesis[word], &b = reference[place];
        // Both comparisons fail only for two cues of no duration at one instant.
        const bool overlap = (a.start < b.end) == (b.start < a.end);
        return overlap && a.is_break == b.is_break ? a.symbol != b.symbol : kForbidden;
    }

    uint64_t window(Symbol word, int first) const {
        uint64_t mask = 0;
        for (int k = 0; k < 64 && first + k < std::ssize(reference); ++k) {
            mask |= uint64_t{substitution(word, first + k) == 0} << k;
        }
        return mask;
    }

    int least_distance(SymbolView) const { return 0; }
};

template <typename Words>
class ShiftSearch {
  public:
    ShiftSearch(const Words& words, Interrupt& interrupt) : words_(words), interrupt_(interrupt) {}

    // The script lasts until the next call.
    template <typename Table>
    const EditScript& run(SymbolView hypothesis, Table& table, const Beam& beam) {
        hypothesis_.assign(hypothesis.begin(), hypothesis.end());
        script_.shifts.clear();
        if (hypothesis_.empty() || words_.reference.empty()) {
            script_.steps.assign(hypothesis_.size(), 'I').append(words_.reference.size(), 'D');
        } else {
            prepare(table, beam);
            run_on_this_processor([&] { search(table, beam); });
            script_.steps.assign(steps_.begin() + first_step_, steps_.end());
        }
        return script_;
    }

  private:
    using Step = char8_t;  // after a store to a char, the compiler would load all else again

    int hypothesis_words() const { return static_cast<int>(hypothesis_.size()); }
    int reference_words() const { return static_cast<int>(words_.reference.size()); }

    template <typename Table>
    void prepare(Table& table, const Beam& beam) {
        const size_t rows = hypothesis_.size(), columns = words_.reference.size();
        table.prepare(beam, rows, columns);
        partners_.resize(rows);
        next_wrong_in_hypothesis_.resize(rows + 1);
        next_wrong_in_reference_.resize(columns + 1);
        targets_.resize(columns + 1);
        steps_.resize(rows + columns);
    }

    template <typename Table>
    void search(Table& table, const Beam& beam) {
        table.fill(hypothesis_, 0);
        for (size_t budget = kCandidateBudget;; budget -= candidates_.size()) {
            align(table);
            // The original throws away the round that spends the budget.
            if (!list_candidates(budget)) return;
            if (candidates_.empty()) return;
            const int least =
                beam.is_whole() ? table.distance() : words_.least_distance(hypothesis_);
            const std::optional<Shift> shift = best_shift(table, least);
            if (!shift) return;
            script_.shifts.push_back(*shift);
            const Exchange exchange(*shift);
            const auto words = hypothesis_.begin();
            std::rotate(words + exchange.first, words + exchange.middle, words + exchange.last);
            table.fill(hypothesis_, exchange.first);
        }
    }

    // Traces the table back, preferring the diagonal, then an extra word, then a missing one.
    template <typename Table>
    void align(const Table& table) {
        int i = hypothesis_words(), j = reference_words(), cost = table.distance();
        next_wrong_in_hypothesis_[i] = next_wrong_in_reference_[j] = kUnreachable;
        Step* next_step = steps_.data() + steps_.size();
        while (i > 0 || j > 0) {
            char step = 'D';
            const bool diagonal = i > 0 && j > 0;
            const int change = diagonal ? words_.substitution(hypothesis_[i - 1], j - 1) : 0;
            if (diagonal && change <= 1 && table.cell(i - 1, j - 1) + change == cost) {
                step = change == 0 ? '=' : 'S';
            } else if (i > 0 && table.cell(i - 1, j) + 1 == cost) {
                step = 'I';
            }
            const bool wrong = step != '=';
            if (step != 'I') {
                targets_[j--] = i;
                next_wrong_in_reference_[j] = wrong ? j : next_wrong_in_reference_[j + 1];
            }
            if (step != 'D') {
                partners_[--i] = wrong ? -1 : j;
                next_wrong_in_hypothesis_[i] = wrong ? i : next_wrong_in_hypothesis_[i + 1];
            }
            cost -= wrong;
            *--next_step = static_cast<Step>(step);
        }
        targets_[0] = 0;
        first_step_ = next_step - steps_.data();
        interrupt_.worked(4 * steps_.size());
    }

    // False if there are `budget` candidates or more.
    bool list_candidates(size_t budget) {
        candidates_.clear();
        for (int start = 0; start < hypothesis_words(); ++start) {
            if (next_wrong_in_hypothesis_[start] >= start + kLongestShift) continue;
            const int last = std::min(reference_words(), start + kFarthestShift + 1);
            for (int first = std::max(0, start - kFarthestShift); first < last; first += 64) {
                uint64_t places = words_.window(hypothesis_[start], first) & low_bits(last - first);
                // Most words match only where they stand, which is no place to go.
                const auto own = static_cast<unsigned>(partners_[start] - first);
                places &= ~(uint64_t{own < 64} << own % 64);
                for (; places != 0; places &= places - 1) {
                    add_candidates(start, first + std::countr_zero(places));
                }
            }
            if (candidates_.size() >= budget) return false;
        }
        return true;
    }

    // The blocks that begin at `start` in the hypothesis and at `place` in the reference. A block
    // must hold an error on both sides and may not be aligned with its own place already.
    void add_candidates(int start, int place) {
        const int longest =
            std::min({kLongestShift, hypothesis_words() - start, reference_words() - place});
        const int aligned = targets_[place + 1] - 1;
        for (int length = 1; length <= longest; ++length) {
            if (words_.substitution(hypothesis_[start + length - 1], place + length - 1) != 0)
                return;
            if (aligned >= start && aligned < start + length) return;
            if (next_wrong_in_hypothesis_[start] >= start + length) continue;
            if (next_wrong_in_reference_[place] >= place + length) continue;
            add_each_target(start, length, targets_, place, place + length, candidates_);
        }
    }

    // A shift is no better than taking its words out and putting them in. So from the `least`
    // distance before it, most candidates are seen to lose without being tried.
    template <typename Table>
    std::optional<Shift> best_shift(const Table& table, int least) {
        std::optional<Shift> best;
        std::tuple best_rank(table.distance(), -kUnreachable, 0, 0);  // a tie does not beat it
        for (const Candidate& candidate : candidates_) {
            const Shift shift = candidate.shift_among(hypothesis_words());
            const Exchange exchange(shift);
            const int moved =
                std::min(exchange.middle - exchange.first, exchange.last - exchange.middle);
            if (moved == 0 || candidate.rank(least - 2 * moved) >= best_rank) continue;
            const auto rank = candidate.rank(table.distance_after(hypothesis_, exchange));
            if (rank < best_rank) {
                best_rank = rank;
                best = shift;
            }
            interrupt_.worked(hypothesis_.size() + words_.reference.size());
        }
        return best;
    }

    const Words& words_;
    Interrupt& interrupt_;
    Symbols hypothesis_;
    std::vector<int> next_wrong_in_hypothesis_, next_wrong_in_reference_;
    std::vector<int> targets_;   // the hypothesis words aligned with the first j reference words
    std::vector<int> partners_;  // the reference word that each hypothesis word matches, or -1
    std::vector<Step> steps_;    // the alignment, from `first_step_` on
    size_t first_step_ = 0;
    std::vector<Candidate> candidates_;
    EditScript script_;
};

// The search over texts, with what it can reuse from one segment to the next.
class TextSearch {
  public:
    explicit TextSearch(Interrupt& interrupt) : search_(words_, interrupt) {}

    // The script lasts until the next call.
    const EditScript& run(std::string_view hypothesis, std::string_view reference) {
        encoder_.clear();
        encoder_.encode(hypothesis, hypothesis_);
        encoder_.encode(reference, words_.reference);
        words_.places.index(words_.reference, encoder_.alphabet());
        const Beam beam(hypothesis_.size(), reference_length(), kTerReach);
        if (!beam.is_narrow()) return search_.run(hypothesis_, wide_table_, beam);
        return beam.is_whole() ? search_.run(hypothesis_, whole_table_, beam)
                               : search_.run(hypothesis_, narrow_table_, beam);
    }

    size_t reference_length() const { return words_.reference.size(); }

  private:
    WordEncoder encoder_{Splitting::kSpaces};
    Symbols hypothesis_;
    PlainWords words_;
    ShiftSearch<PlainWords> search_;
    BeamTable<WholeRows> whole_table_{WholeRows(words_.places)};
    BeamTable<BitRows> narrow_table_{BitRows(words_.places)};
    BeamTable<WideRows<PlainWords>> wide_table_{WideRows(words_)};
};

}  // namespace

EditScript subtitle_script(const std::vector<TimedToken>& hypothesis,
                           const std::vector<TimedToken>& reference, Interrupt& interrupt) {
    constexpr int kReach = 100;
    const TimedWords words{hypothesis, reference};
    Symbols positions(hypothesis.size());
    std::iota(positions.begin(), positions.end(), 0);
    BeamTable table{WideRows(words)};
    const Beam beam(hypothesis.size(), reference.size(), kReach);
    return ShiftSearch(words, interrupt).run(positions, table, beam);
}

EditScript ter_script(std::string_view hypothesis, std::string_view reference,
                      Interrupt& interrupt) {
    return TextSearch(interrupt).run(hypothesis, reference);
}

void ter_statistics(const Column& hypotheses, const Column& references, Rows rows,
                    Interrupt& interrupt) {
    TextSearch search(interrupt);
    for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
        if (!references[segment]) continue;
        const auto& [shifts, steps] = search.run(hypotheses[segment].value(), *references[segment]);
        const size_t edits = shifts.size() + steps.size() - std::ranges::count(steps, '=');
        rows[segment][0] = static_cast<double>(edits);
        rows[segment][1] = static_cast<double>(search.reference_length());
    }
}

}  // namespace mtgauge
