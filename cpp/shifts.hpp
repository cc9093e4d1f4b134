// Moving a block of words, and the rules by which TER and TERp look for such a move.
#pragma once

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <vector>

namespace mtgauge {

// The limits of sacreBLEU 2.6.0. The budget is for all rounds of one segment.
constexpr int kLongestShift = 10;
constexpr int kFarthestShift = 50;
constexpr size_t kCandidateBudget = 1000;

// `length` words are taken out at `start` and put back so that they begin at `destination`.
struct Shift {
    int start, length, destination;
};

// A shift as an exchange of the words [first, middle) with [middle, last).
struct Exchange {
    int first, middle, last;

    explicit Exchange(Shift shift)
        : first(std::min(shift.start, shift.destination)),
          middle(shift.destination < shift.start ? shift.start : shift.start + shift.length),
          last(std::max(shift.start, shift.destination) + shift.length) {}

    // Writes only the words [first, last) of `to`.
    template <typename Words>
    void apply(const Words& from, Words& to) const {
        const auto words = from.begin();
        std::rotate_copy(words + first, words + middle, words + last, to.begin() + first);
    }
};

// A block of the hypothesis, and the word before which it might go.
struct Candidate {
    int start, length, target;

    // The original reads a target inside the block as the place where the block is to begin.
    Shift shift_among(int words) const {
        const int destination = target > start + length ? target - length : target;
        return {start, length, std::min(destination, words - length)};
    }

    // The lowest distance wins, then the longest block, the earliest start and the earliest target.
    template <typename Cost>
    std::tuple<Cost, int, int, int> rank(Cost distance) const {
        return {distance, -length, start, target};
    }
};

// A block that matches the reference's words [first, last) may go to any of their edges.
// `targets[j]` counts the hypothesis words that are aligned with the first j reference words.
inline void add_each_target(int start, int length, const std::vector<int>& targets, int first,
                            int last, std::vector<Candidate>& candidates) {
    for (int j = first; j <= last; ++j) {
        if (j == first || targets[j] != targets[j - 1]) {
            candidates.push_back({start, length, targets[j]});
        }
    }
}

}  // namespace mtgauge
