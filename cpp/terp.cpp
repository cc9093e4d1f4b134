// TER's greedy search for shifts, over a whole table of weighted edits and substitutes.
#include "terp.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "shifts.hpp"
#include "symbols.hpp"

namespace mtgauge {
namespace {

// In billionths, so that equal sums are equal however they are added up.
using Cost = int64_t;
constexpr double kUnit = 1e9;
Cost exact(double cost) { return std::llround(cost * kUnit); }

// Positions in the hypothesis as given, in the order that the shifts have made.
using Order = std::vector<int>;

void require_within(int start, int length, int words) {
    if (start < 0 || length < 1 || length > words - start) throw std::out_of_range("substitute");
}

class WeightedSearch {
  public:
    WeightedSearch(EditCosts costs, Interrupt& interrupt)
        : insertion_(exact(costs.insertion)),
          deletion_(exact(costs.deletion)),
          substitution_(exact(costs.substitution)),
          shift_(exact(costs.shift)),
          interrupt_(interrupt) {}

    double run(std::string_view hypothesis, std::string_view reference, const TerpHints& hints) {
        prepare(hypothesis, reference, hints);
        Cost shifts = 0;
        for (size_t budget = kCandidateBudget;; budget -= candidates_.size(), shifts += shift_) {
            const Cost distance = fill(order_, 0, table_);
            align();
            if (!list_candidates(budget) || !make_best_shift(distance)) {
                return static_cast<double>(distance + shifts) / kUnit;
            }
        }
    }

  private:
    size_t at(int i, int j) const { return static_cast<size_t>(i) * (goals_ + 1) + j; }

    void prepare(std::string_view hypothesis, std::string_view reference, const TerpHints& hints) {
        encoder_.clear();
        encoder_.encode(hypothesis, hypothesis_);
        encoder_.encode(reference, reference_);
        words_ = static_cast<int>(hypothesis_.size());
        goals_ = static_cast<int>(reference_.size());
        hints_ = &hints;
        order_.resize(words_);
        std::iota(order_.begin(), order_.end(), 0);
        prices_.assign(at(words_, 0), substitution_);
        akin_.assign(at(words_, 0), false);
        for (int i = 0; i < words_; ++i) {
            for (int j = 0; j < goals_; ++j) {
                if (hypothesis_[i] == reference_[j]) relate(i, j, 0);
            }
        }
        phrases_.assign(words_, {});
        for (const Substitute& other : hints.substitutes) {
            require_within(other.hypothesis, other.hypothesis_length, words_);
            require_within(other.reference, other.reference_length, goals_);
            if (other.hypothesis_length == 1 && other.reference_length == 1) {
                relate(other.hypothesis, other.reference, exact(other.cost));
            } else {
                phrases_[other.hypothesis + other.hypothesis_length - 1].push_back(other);
            }
        }
        table_.resize(at(words_ + 1, 0));
        for (int j = 0; j <= goals_; ++j) table_[j] = j * deletion_;
    }

    void relate(int word, int goal, Cost price) {
        prices_[at(word, goal)] = std::min(prices_[at(word, goal)], price);
        akin_[at(word, goal)] = true;
    }

    // Whether the words of the phrase still stand together, just before `end`.
    static bool ends_at(const Order& order, int end, const Substitute& phrase) {
        const int start = end - phrase.hypothesis_length;
        for (int k = 0; start >= 0 && k < phrase.hypothesis_length; ++k) {
            if (order[start + k] != phrase.hypothesis + k) return false;
        }
        return start >= 0;
    }

    Cost through(const Substitute& phrase, int i, const std::vector<Cost>& table) const {
        return table[at(i - phrase.hypothesis_length, phrase.reference)] + exact(phrase.cost);
    }

    // Fills the rows after `first`, and gives the distance.
    Cost fill(const Order& order, int first, std::vector<Cost>& table) const {
        const int goals = goals_;
        const Cost insertion = insertion_, deletion = deletion_;
        for (int i = first + 1; i <= words_; ++i) {
            Cost* const row = &table[at(i, 0)];
            const Cost* const above = &table[at(i - 1, 0)];
            const Cost* const prices = &prices_[at(order[i - 1], 0)];
            Cost left = row[0] = above[0] + insertion;
            for (int j = 1; j <= goals; ++j) {
                const Cost down = std::min(above[j - 1] + prices[j - 1], above[j] + insertion);
                row[j] = left = std::min(down, left + deletion);
            }
            for (const Substitute& phrase : phrases_[order[i - 1]]) {
                if (!ends_at(order, i, phrase)) continue;
                Cost cost = through(phrase, i, table);
                for (int j = phrase.reference + phrase.reference_length;
                     j <= goals && cost < row[j]; ++j, cost += deletion) {
                    row[j] = cost;
                }
            }
        }
        interrupt_.worked(at(words_ - first, 0) / 8);
        return table.back();
    }

    // Traces the table back as TER does. A word with a substitute for its partner is not wrong.
    void align() {
        wrong_words_.assign(words_, false);
        wrong_goals_.assign(goals_, false);
        targets_.assign(goals_ + 1, 0);
        for (int i = words_, j = goals_; i > 0 || j > 0;) {
            const Cost cost = table_[at(i, j)];
            if (i > 0 && j > 0 &&
                table_[at(i - 1, j - 1)] + prices_[at(order_[i - 1], j - 1)] == cost) {
                targets_[j--] = i--;
                wrong_words_[i] = wrong_goals_[j] = !akin_[at(order_[i], j)];
            } else if (i > 0 && table_[at(i - 1, j)] + insertion_ == cost) {
                wrong_words_[--i] = true;
            } else if (j > 0 && table_[at(i, j - 1)] + deletion_ == cost) {
                targets_[j--] = i;
                wrong_goals_[j] = true;
            } else {
                const Substitute& used =
                    *std::ranges::find_if(phrases_[order_[i - 1]], [&](const Substitute& phrase) {
                        return phrase.reference + phrase.reference_length == j &&
                               ends_at(order_, i, phrase) && through(phrase, i, table_) == cost;
                    });
                while (j > used.reference) targets_[j--] = i;
                i -= used.hypothesis_length;
            }
        }
    }

    // False if there are `budget` candidates or more.
    bool list_candidates(size_t budget) {
        candidates_.clear();
        for (int start = 0; start < words_ && candidates_.size() < budget; ++start) {
            const int last = std::min(goals_ - 1, start + kFarthestShift);
            for (int place = std::max(0, start - kFarthestShift); place <= last; ++place) {
                blocks_.clear();
                grow_block(start, place, start, place);
            }
        }
        return candidates_.size() < budget;
    }

    // The words [start, i) match the reference's [place, j). Adds each block that goes on from
    // there.
    void grow_block(int start, int place, int i, int j) {
        const auto reach = [&](int end, int goal_end) {
            if (std::ranges::count(blocks_, std::pair(end, goal_end)) > 0) return;
            blocks_.emplace_back(end, goal_end);
            add_candidates(start, end, place, goal_end);
            grow_block(start, place, end, goal_end);
        };
        const int limit = std::min(words_, start + kLongestShift);
        if (i == limit || j == goals_) return;
        if (akin_[at(order_[i], j)]) reach(i + 1, j + 1);
        for (int end = i + 1; end <= limit; ++end) {
            for (const Substitute& phrase : phrases_[order_[end - 1]]) {
                if (phrase.reference == j && phrase.hypothesis_length == end - i &&
                    ends_at(order_, end, phrase)) {
                    reach(end, j + phrase.reference_length);
                }
            }
        }
    }

    // A block must hold an error on both sides and may not be aligned with its own place already.
    void add_candidates(int start, int end, int place, int goal_end) {
        const auto any = [](const std::vector<char>& flags, int first, int last) {
            return std::count(flags.begin() + first, flags.begin() + last, true) > 0;
        };
        const auto is_stop_word = [this](int word) { return hints_->is_stop_word.at(word); };
        const int aligned = targets_[place + 1] - 1;
        if (aligned >= start && aligned < end) return;
        if (!any(wrong_words_, start, end) || !any(wrong_goals_, place, goal_end)) return;
        if (std::all_of(order_.begin() + start, order_.begin() + end, is_stop_word)) return;
        add_each_target(start, end - start, targets_, place, goal_end, candidates_);
    }

    // Leaves the shifted order in `trial_`, and gives the first position that has changed.
    int try_out(Candidate candidate) {
        const Exchange exchange(candidate.shift_among(words_));
        trial_ = order_;
        exchange.apply(order_, trial_);
        return exchange.first;
    }

    // A shift is made if it saves at least what it costs.
    bool make_best_shift(Cost distance) {
        const Candidate* best = nullptr;
        std::tuple best_rank(distance - std::max<Cost>(shift_, 1), 0, 0, 0);
        for (const Candidate& candidate : candidates_) {
            const int first = try_out(candidate);
            trial_table_.resize(table_.size());
            std::copy_n(table_.begin(), at(first + 1, 0), trial_table_.begin());
            const auto rank = candidate.rank(fill(trial_, first, trial_table_));
            if (rank < best_rank) {
                best_rank = rank;
                best = &candidate;
            }
        }
        if (best == nullptr) return false;
        try_out(*best);
        order_.swap(trial_);
        return true;
    }

    const Cost insertion_, deletion_, substitution_, shift_;
    Interrupt& interrupt_;
    WordEncoder encoder_{Splitting::kSpaces};
    Symbols hypothesis_, reference_;
    int words_ = 0, goals_ = 0;  // their lengths
    const TerpHints* hints_ = nullptr;
    std::vector<Cost> prices_;  // of each hypothesis word in place of each reference word
    std::vector<char> akin_;    // whether the two are equal, or substitutes
    std::vector<std::vector<Substitute>> phrases_;  // by their last hypothesis word
    Order order_, trial_;
    std::vector<Cost> table_, trial_table_;
    std::vector<char> wrong_words_, wrong_goals_;
    std::vector<int> targets_;  // the hypothesis words aligned with the first j reference words
    std::vector<std::pair<int, int>> blocks_;  // the ends reached from one start and place
    std::vector<Candidate> candidates_;
};

}  // namespace

void terp_statistics(const Column& hypotheses, const Column& references,
                     const std::vector<TerpHints>& hints, EditCosts costs, Rows rows,
                     Interrupt& interrupt) {
    WeightedSearch search(costs, interrupt);
    for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
        rows[segment][0] =
            search.run(hypotheses[segment].value(), references[segment].value(), hints.at(segment));
    }
}

}  // namespace mtgauge
