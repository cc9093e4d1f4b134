// TER's greedy search for block shifts, with the limits and tie-breaks of sacreBLEU 2.6.0.
#include "ter.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>

#include "beam_table.hpp"
#include "symbols.hpp"
#include "word_places.hpp"

namespace mtgauge {
namespace {

class ShiftSearch {
  public:
    explicit ShiftSearch(Interrupt& interrupt) : interrupt_(interrupt) {}

    // The script lasts until the next call.
    const EditScript& run(std::string_view hypothesis, std::string_view reference) {
        encoder_.clear();
        encoder_.encode(hypothesis, hypothesis_);
        encoder_.encode(reference, reference_);
        script_.shifts.clear();
        if (hypothesis_.empty() || reference_.empty()) {
            script_.steps.assign(hypothesis_.size(), 'I').append(reference_.size(), 'D');
            return script_;
        }
        places_.index(reference_, encoder_.alphabet());
        const Beam beam(hypothesis_.size(), reference_.size());
        beam.is_narrow() ? search(narrow_table_, beam) : search(wide_table_, beam);
        return script_;
    }

    size_t reference_length() const { return reference_.size(); }

  private:
    int hypothesis_words() const { return static_cast<int>(hypothesis_.size()); }
    int reference_words() const { return static_cast<int>(reference_.size()); }

    template <typename Table>
    void search(Table& table, const Beam& beam) {
        table.prepare(beam, hypothesis_.size(), reference_, places_);
        table.fill(hypothesis_, 0);
        trial_ = hypothesis_;
        for (size_t budget = kCandidateBudget;; budget -= candidates_.size()) {
            align(table);
            // The original throws away the round that spends the budget.
            if (!list_candidates(budget)) return;
            const std::optional<Shift> shift = best_shift(table);
            if (!shift) return;
            script_.shifts.push_back(*shift);
            const Exchange exchange(*shift);
            exchange.apply(hypothesis_, trial_);
            exchange.copy(trial_, hypothesis_);
            table.fill(hypothesis_, exchange.first);
        }
    }

    // Traces the table back, preferring the diagonal, then an extra word, then a missing one.
    template <typename Table>
    void align(const Table& table) {
        int i = hypothesis_words(), j = reference_words(), cost = table.distance();
        next_wrong_in_hypothesis_.resize(i + 1);
        next_wrong_in_reference_.resize(j + 1);
        targets_.resize(j + 1);
        next_wrong_in_hypothesis_[i] = next_wrong_in_reference_[j] = kUnreachable;
        script_.steps.clear();
        while (i > 0 || j > 0) {
            char step = 'D';
            const bool diagonal = i > 0 && j > 0;
            const bool same = diagonal && hypothesis_[i - 1] == reference_[j - 1];
            if (diagonal && table.cell(i - 1, j - 1) + !same == cost) {
                step = same ? '=' : 'S';
            } else if (i > 0 && table.cell(i - 1, j) + 1 == cost) {
                step = 'I';
            }
            const bool wrong = step != '=';
            if (step != 'I') {
                targets_[j--] = i;
                next_wrong_in_reference_[j] = wrong ? j : next_wrong_in_reference_[j + 1];
            }
            if (step != 'D') {
                --i;
                next_wrong_in_hypothesis_[i] = wrong ? i : next_wrong_in_hypothesis_[i + 1];
            }
            cost -= wrong;
            script_.steps.push_back(step);
        }
        targets_[0] = 0;
        std::ranges::reverse(script_.steps);
        interrupt_.worked(4 * script_.steps.size());
    }

    // False if there are `budget` candidates or more.
    bool list_candidates(size_t budget) {
        candidates_.clear();
        for (int start = 0; start < hypothesis_words(); ++start) {
            if (next_wrong_in_hypothesis_[start] >= start + kLongestShift) continue;
            const int last = std::min(reference_words(), start + kFarthestShift + 1);
            for (int first = std::max(0, start - kFarthestShift); first < last; first += 64) {
                uint64_t places =
                    places_.window(hypothesis_[start], first) & low_bits(last - first);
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
            if (hypothesis_[start + length - 1] != reference_[place + length - 1]) return;
            if (aligned >= start && aligned < start + length) return;
            if (next_wrong_in_hypothesis_[start] >= start + length) continue;
            if (next_wrong_in_reference_[place] >= place + length) continue;
            add_each_target(start, length, targets_, place, place + length, candidates_);
        }
    }

    template <typename Table>
    std::optional<Shift> best_shift(const Table& table) {
        std::optional<Shift> best;
        std::tuple best_rank(table.distance(), -kUnreachable, 0, 0);  // a tie does not beat it
        for (const Candidate& candidate : candidates_) {
            const Shift shift = candidate.shift_among(hypothesis_words());
            const Exchange exchange(shift);
            exchange.apply(hypothesis_, trial_);
            const auto rank =
                candidate.rank(table.distance_of(trial_, exchange.first, exchange.last));
            exchange.copy(hypothesis_, trial_);
            if (rank < best_rank) {
                best_rank = rank;
                best = shift;
            }
            interrupt_.worked(hypothesis_.size() + reference_.size());
        }
        return best;
    }

    Interrupt& interrupt_;
    WordEncoder encoder_{Splitting::kSpaces};
    Symbols hypothesis_, reference_;
    Symbols trial_;  // equal to the hypothesis, except while a candidate is tried
    WordPlaces places_;
    BeamTable<BitRows> narrow_table_;
    BeamTable<WideRows> wide_table_;
    std::vector<int> next_wrong_in_hypothesis_, next_wrong_in_reference_;
    std::vector<int> targets_;  // the hypothesis words aligned with the first j reference words
    std::vector<Candidate> candidates_;
    EditScript script_;
};

}  // namespace

EditScript ter_script(std::string_view hypothesis, std::string_view reference,
                      Interrupt& interrupt) {
    return ShiftSearch(interrupt).run(hypothesis, reference);
}

void ter_statistics(const Column& hypotheses, const Column& references, Rows rows,
                    Interrupt& interrupt) {
    ShiftSearch search(interrupt);
    for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
        if (!references[segment]) continue;
        const auto& [shifts, steps] = search.run(hypotheses[segment].value(), *references[segment]);
        const size_t edits = shifts.size() + steps.size() - std::ranges::count(steps, '=');
        rows[segment][0] = static_cast<double>(edits);
        rows[segment][1] = static_cast<double>(search.reference_length());
    }
}

}  // namespace mtgauge
