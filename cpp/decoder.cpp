#include "decoder.hpp"

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <limits>
#include <map>
#include <set>
#include <stdexcept>
#include <unordered_map>

#include "numbering.hpp"
#include "search_graph.hpp"

namespace mtgauge {
namespace {

constexpr double kImpossible = -std::numeric_limits<double>::infinity();
constexpr size_t kTriesForDistinct = 20;  // derivations for each text that is asked for

using Coverage = std::bitset<kMostSourceWords>;
using Histories = std::array<LanguageModel::State, kMostLanguageModels>;
enum Orientation { kMonotone, kSwap, kDiscontinuous };

// All that later scores depend on. Of two hypotheses with one state, only the better can win.
struct State {
    Coverage covered;
    Histories histories{};
    int end = 0;    // of the last phrase
    int last = -1;  // an option that reorders as the last phrase does

    bool operator==(const State&) const = default;
};

struct StateHash {
    size_t operator()(const State& state) const {
        uint64_t hash = std::hash<Coverage>()(state.covered) + state.end;
        for (const uint64_t history : state.histories) hash = scramble(hash) + history;
        return scramble(hash) + state.last;
    }
};

struct Hypothesis {
    State state;
    double future;            // the estimate for the words that are left
    std::vector<Edge> edges;  // the best is first

    double promise() const { return edges[0].score + future; }
};

// The hypotheses that cover the same number of words.
class Stack {
  public:
    explicit Stack(const SearchSettings& settings) : settings_(&settings) {}

    bool admits(double promise) const { return promise >= floor_; }

    void add(const State& state, double future, Edge edge) {
        floor_ = std::max(floor_, edge.score + future - settings_->beam_width);
        const auto [place, is_new] = places_.try_emplace(state, hypotheses_.size());
        if (is_new) hypotheses_.push_back({state, future, {}});
        std::vector<Edge>& edges = hypotheses_[place->second].edges;
        edges.push_back(edge);
        if (edge.score > edges[0].score) std::swap(edges[0], edges.back());
        if (settings_->count == 1) edges.resize(1);  // the losers serve only n-best lists
        if (hypotheses_.size() >= 2 * settings_->stack_size) prune();
    }

    // The survivors, best first. The stack is then spent.
    std::vector<Hypothesis> take() {
        prune();
        places_ = {};
        return std::move(hypotheses_);
    }

  private:
    void prune() {
        std::ranges::stable_sort(hypotheses_, std::greater(), &Hypothesis::promise);
        if (hypotheses_.size() > settings_->stack_size) {
            hypotheses_.resize(settings_->stack_size);
            floor_ = std::max(floor_, hypotheses_.back().promise());
        }
        while (hypotheses_.size() > 1 && !admits(hypotheses_.back().promise())) {
            hypotheses_.pop_back();
        }
        places_.clear();
        for (const Hypothesis& kept : hypotheses_) places_.emplace(kept.state, places_.size());
    }

    const SearchSettings* settings_;
    std::vector<Hypothesis> hypotheses_;
    std::unordered_map<State, size_t, StateHash> places_;
    double floor_ = kImpossible;
};

// The features that a phrase has by its place in a translation.
class Scorer {
  public:
    Scorer(const std::vector<PhraseOption>& options, const SearchSettings& settings)
        : options_(options), settings_(settings), tokens_(options.size()) {
        const bool reorders = std::ranges::any_of(options, [](const auto& option) {
            return option.reordering != std::array<double, 6>{};
        });
        std::map<std::array<double, 5>, int> kinds;
        for (int n = 0; n < std::ssize(options); ++n) {
            const auto& [start, end, words, score, estimate, turns] = options[n];
            const std::array<double, 5> kind{1.0 * start, 1.0 * end, turns[3], turns[4], turns[5]};
            alike_.push_back(reorders ? kinds.try_emplace(kind, n).first->second : -1);
            for (size_t m = 0; m < settings.language_models.size(); ++m) {
                for (const std::string& word : words) {
                    tokens_[n][m].push_back(settings.language_models[m]->token(word));
                }
            }
        }
    }

    State start() const {
        State state;
        for (size_t m = 0; m < settings_.language_models.size(); ++m) {
            state.histories[m] = settings_.language_models[m]->sentence_start();
        }
        return state;
    }

    // Calls `add(feature, value)` for the step to an option, and moves all of `state` past it but
    // the coverage. `gap` is the first word that is not covered.
    void step(State& state, int gap, int number, auto add) const {
        const PhraseOption& option = options_[number];
        add(kDistortion, -distortion(state.end, gap, option));
        const bool swaps = state.last >= 0 && option.end == options_[state.last].start;
        const auto turn = option.start == state.end ? kMonotone : swaps ? kSwap : kDiscontinuous;
        add(kBackward + turn, option.reordering[turn]);
        if (state.last >= 0) add(kForward + turn, options_[state.last].reordering[3 + turn]);
        for (size_t m = 0; m < settings_.language_models.size(); ++m) {
            for (const LanguageModel::Token token : tokens_[number][m]) {
                add(kLanguageModels + m,
                    settings_.language_models[m]->advance(state.histories[m], token));
            }
        }
        state.end = option.end;
        state.last = alike_[number];
    }

    void finish(State& state, auto add) const {
        for (size_t m = 0; m < settings_.language_models.size(); ++m) {
            const LanguageModel& model = *settings_.language_models[m];
            add(kLanguageModels + m, model.advance(state.histories[m], model.sentence_end()));
        }
    }

    ContextFeatures features(const std::vector<int>& path) const {
        ContextFeatures sums{};
        const auto add = [&](size_t feature, double value) { sums[feature] += value; };
        State state = start();
        int gap = 0;
        for (const int number : path) {
            while (state.covered[gap]) ++gap;
            step(state, gap, number, add);
            for (int at = options_[number].start; at < state.end; ++at) state.covered.set(at);
        }
        finish(state, add);
        return sums;
    }

  private:
    int distortion(int previous_end, int gap, const PhraseOption& option) const {
        if (!settings_.early_distortion) return std::abs(option.start - previous_end);
        // Moore and Quirk 2007: the way back is paid for at once.
        if (option.start == gap) return 0;
        if (option.end < previous_end) return 2 * (option.end - option.start);
        return 2 * (option.end - std::max(gap, previous_end));
    }

    const std::vector<PhraseOption>& options_;
    const SearchSettings& settings_;
    std::vector<int> alike_;
    std::vector<std::array<std::vector<LanguageModel::Token>, kMostLanguageModels>> tokens_;
};

class Search {
  public:
    Search(int length, const std::vector<PhraseOption>& options, const SearchSettings& settings,
           const Scorer& scorer)
        : length_(length),
          options_(options),
          settings_(settings),
          scorer_(scorer),
          by_span_(span(length + 1, 0)),
          futures_(span(length + 1, 0), kImpossible),
          stacks_(length + 1, Stack(settings)) {
        for (int n = 0; n < std::ssize(options); ++n) {
            const int start = options[n].start, end = options[n].end;
            if (start < 0 || start >= end || end > length) throw std::out_of_range("option");
            const size_t place = span(start, end);
            by_span_[place].push_back(n);
            futures_[place] = std::max(futures_[place], options[n].estimate);
        }
        for (int start = length; start >= 0; --start) {
            futures_[span(start, start)] = 0;
            for (int end = start + 2; end <= length; ++end) {
                double& best = futures_[span(start, end)];
                for (int cut = start + 1; cut < end; ++cut) {
                    best = std::max(best, future(start, cut) + future(cut, end));
                }
            }
        }
    }

    SearchGraph run(Interrupt& interrupt) {
        SearchGraph graph;
        std::vector<Edge> to_goal;
        stacks_[0].add(scorer_.start(), future(0, length_), {-1, -1, 0});
        for (int covered = 0; covered <= length_; ++covered) {
            for (Hypothesis& hypothesis : stacks_[covered].take()) {
                const int node = static_cast<int>(graph.size());
                if (covered < length_) {
                    expand(hypothesis, node, covered);
                    interrupt.worked(options_.size());
                } else {
                    double score = hypothesis.edges[0].score;
                    scorer_.finish(hypothesis.state, Weighing{settings_.weights, score});
                    to_goal.push_back({node, -1, score});
                }
                graph.push_back(std::move(hypothesis.edges));
            }
        }
        if (to_goal.empty()) throw std::invalid_argument("there is no derivation");
        graph.push_back(std::move(to_goal));
        for (auto& edges : graph) std::ranges::stable_sort(edges, std::greater(), &Edge::score);
        return graph;
    }

  private:
    struct Weighing {
        const ContextFeatures& weights;
        double& score;

        void operator()(size_t feature, double value) const { score += weights[feature] * value; }
    };

    size_t span(int start, int end) const { return start * (length_ + 1) + end; }
    double future(int start, int end) const { return futures_[span(start, end)]; }

    bool may_jump(int from, int to) const {
        return settings_.distortion_limit < 0 || std::abs(to - from) <= settings_.distortion_limit;
    }

    // Tries every phrase within each run [left, right) of words that are not covered.
    void expand(const Hypothesis& from, int node, int covered) {
        int gap = -1;
        for (int left = 0, right = 0; left < length_; left = ++right) {
            while (right < length_ && !from.state.covered[right]) ++right;
            if (gap < 0 && right > left) gap = left;
            for (int start = left; start < right; ++start) {
                if (!may_jump(from.state.end, start)) continue;
                State state = from.state;
                for (int end = start + 1; end <= right && (start == gap || may_jump(end, gap));
                     ++end) {
                    state.covered.set(end - 1);
                    const double rest = from.future - future(left, right) + future(left, start) +
                                        future(end, right);
                    Stack& stack = stacks_[covered + end - start];
                    for (const int option : by_span_[span(start, end)]) {
                        State next = state;
                        double score = from.edges[0].score + options_[option].score;
                        scorer_.step(next, gap, option, Weighing{settings_.weights, score});
                        if (stack.admits(score + rest)) {
                            stack.add(next, rest, {node, option, score});
                        }
                    }
                }
            }
        }
    }

    int length_;
    const std::vector<PhraseOption>& options_;
    const SearchSettings& settings_;
    const Scorer& scorer_;
    std::vector<std::vector<int>> by_span_;
    std::vector<double> futures_;  // the best score that each span could get
    std::vector<Stack> stacks_;
};

std::string text_of(const std::vector<int>& path, const std::vector<PhraseOption>& options) {
    std::string text;
    for (const int option : path) {
        for (const std::string& word : options[option].words) (text += word) += ' ';
    }
    return text;
}

}  // namespace

std::vector<Derivation> decode(int length, const std::vector<PhraseOption>& options,
                               const SearchSettings& settings, Interrupt& interrupt) {
    const Scorer scorer(options, settings);
    const SearchGraph graph = Search(length, options, settings, scorer).run(interrupt);
    BestPaths paths(graph);
    std::vector<Derivation> best;
    std::set<std::string> texts;
    for (size_t tries = settings.count * kTriesForDistinct; tries > 0; --tries) {
        const auto path = paths.next();
        if (!path) break;
        interrupt.worked(16 * length);
        if (settings.distinct && !texts.insert(text_of(*path, options)).second) continue;
        best.push_back({*path, scorer.features(*path)});
        if (best.size() == settings.count) break;
    }
    return best;
}

}  // namespace mtgauge
