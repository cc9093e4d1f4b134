// Meteor 1.5's beam search for an alignment, with the oddities that its scores depend on.
#include "meteor.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "symbols.hpp"

namespace mtgauge {
namespace {

constexpr size_t kBeam = 40;
constexpr int kNone = -1;

// An alignment of the reference up to some position.
struct Path {
    int coverage = 0, closed_chunks = 0, distance = 0;
    int chunk_end = kNone;       // in the hypothesis, of the chunk that is still open
    int reference_end = 0;       // of the last link
    int choice = kNone;          // the last entry of the history that belongs to this path
    int parent = 0;              // in the beam before
    const Link* link = nullptr;  // taken in this step

    auto rank() const { return std::tuple(-coverage, closed_chunks, distance); }

    void close_chunk() {
        closed_chunks += chunk_end != kNone;
        chunk_end = kNone;
    }

    // An inexact link covers half its words, rounded down, so a stem or synonym covers none.
    Path with(const Link& next) const {
        Path path = *this;
        const int divisor = next.stage == 0 ? 1 : 2;
        path.coverage += next.hypothesis_length / divisor + next.reference_length / divisor;
        if (chunk_end != next.hypothesis) path.close_chunk();
        path.chunk_end = next.hypothesis + next.hypothesis_length;
        path.reference_end = next.reference + next.reference_length;
        path.link = &next;
        return path;
    }
};

class Aligner {
  public:
    explicit Aligner(Interrupt& interrupt) : interrupt_(interrupt) {}

    std::vector<Link> align(std::string_view hypothesis, std::string_view reference,
                            const std::vector<Link>& inexact) {
        encoder_.clear();
        encoder_.encode(hypothesis, hypothesis_);
        encoder_.encode(reference, reference_);
        list_candidates(inexact);
        beam_.assign(1, {});
        used_.assign(hypothesis_.size(), false);
        history_.clear();
        for (size_t position = 0; position < reference_.size(); ++position) {
            next_.clear();
            for (size_t parent = 0; parent < beam_.size(); ++parent) {
                extend(static_cast<int>(parent), static_cast<int>(position));
            }
            adopt_next();
            interrupt_.worked(beam_.size() * (1 + candidates_[position].size()) +
                              hypothesis_.size() / 16);
        }
        for (Path& path : beam_) path.close_chunk();
        std::vector<Link> links;
        const Path& best = *std::ranges::min_element(beam_, {}, &Path::rank);
        for (int at = best.choice; at != kNone; at = history_[at].before) {
            links.push_back(*history_[at].link);
        }
        std::ranges::reverse(links);
        return links;
    }

  private:
    struct Choice {
        const Link* link;
        int before;
    };

    void list_candidates(const std::vector<Link>& inexact) {
        candidates_.resize(std::max(candidates_.size(), reference_.size()));
        hypothesis_claims_.assign(hypothesis_.size(), 0);
        reference_claims_.assign(reference_.size(), 0);
        const auto add = [this](const Link& link) {
            candidates_.at(link.reference).push_back(link);
            for (int k = 0; k < link.hypothesis_length; ++k) {
                ++hypothesis_claims_.at(link.hypothesis + k);
            }
            for (int k = 0; k < link.reference_length; ++k) {
                ++reference_claims_.at(link.reference + k);
            }
        };
        for (int j = 0; j < std::ssize(reference_); ++j) {
            candidates_[j].clear();
            for (int i = 0; i < std::ssize(hypothesis_); ++i) {
                if (hypothesis_[i] == reference_[j]) add({j, 1, i, 1, 0});
            }
        }
        if (hypothesis_ != reference_) std::ranges::for_each(inexact, add);
    }

    // No other candidate touches its words.
    bool is_fixed(const Link& link) const {
        const auto claimed_once = [](const std::vector<int>& claims, int start, int length) {
            return std::count(&claims[start], &claims[start] + length, 1) == length;
        };
        return claimed_once(hypothesis_claims_, link.hypothesis, link.hypothesis_length) &&
               claimed_once(reference_claims_, link.reference, link.reference_length);
    }

    void extend(int parent, int position) {
        Path path = beam_[parent];
        path.parent = parent;
        path.link = nullptr;
        if (position < path.reference_end) return offer(path);
        const std::vector<Link>& candidates = candidates_[position];
        if (candidates.size() == 1 && is_fixed(candidates[0])) {
            path.distance += std::abs(position - candidates[0].hypothesis);
            return offer(path.with(candidates[0]));
        }
        for (const Link& link : candidates) {
            const char* const used = &used_[parent * hypothesis_.size() + link.hypothesis];
            if (std::count(used, used + link.hypothesis_length, true) > 0) continue;
            offer(path.with(link));
            // The original charges the distance to the alternatives that follow.
            path.distance += std::abs(position - link.hypothesis);
        }
        path.close_chunk();
        offer(path);
    }

    // Keeps the best paths in order; of equals, the one offered first.
    void offer(const Path& path) {
        if (next_.size() == kBeam) {
            if (!(path.rank() < next_.back().rank())) return;
            next_.pop_back();
        }
        auto place = next_.end();
        while (place != next_.begin() && path.rank() < (place - 1)->rank()) --place;
        next_.insert(place, path);
    }

    void adopt_next() {
        const size_t words = hypothesis_.size();
        next_used_.resize(next_.size() * words);
        auto used = next_used_.begin();
        for (Path& path : next_) {
            std::copy_n(used_.begin() + path.parent * words, words, used);
            if (path.link != nullptr) {
                std::fill_n(used + path.link->hypothesis, path.link->hypothesis_length, true);
                history_.push_back({path.link, path.choice});
                path.choice = static_cast<int>(history_.size()) - 1;
            }
            used += words;
        }
        beam_.swap(next_);
        used_.swap(next_used_);
    }

    Interrupt& interrupt_;
    WordEncoder encoder_{Splitting::kSpaces};
    Symbols hypothesis_, reference_;
    std::vector<std::vector<Link>> candidates_;  // by where they begin in the reference
    std::vector<int> hypothesis_claims_, reference_claims_;
    std::vector<Path> beam_, next_;
    std::vector<char> used_, next_used_;  // by path and hypothesis word
    std::vector<Choice> history_;
};

}  // namespace

LinksBySegment meteor_alignments(const Column& hypotheses, const Column& references,
                                 const LinksBySegment& inexact, Interrupt& interrupt) {
    Aligner aligner(interrupt);
    LinksBySegment alignments;
    for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
        alignments.push_back(aligner.align(hypotheses[segment].value(), references[segment].value(),
                                           inexact.at(segment)));
    }
    return alignments;
}

}  // namespace mtgauge
