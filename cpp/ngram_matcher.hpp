// Clipped n-gram matching, the heart of BLEU and chrF.
//
// Going through the hypothesis from left to right, each n-gram uses up one equal n-gram of the
// reference if any is left. So the k-th occurrence matches when the reference has k or more.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "lanes.hpp"
#include "numbering.hpp"
#include "processor.hpp"
#include "symbols.hpp"

namespace mtgauge {

constexpr size_t count_ngrams(size_t length, size_t order) {
    return length >= order ? length - order + 1 : 0;
}

class NgramMatcher {
  public:
    // Gives the number of matches of each order, from 1 up. `note(n, end, matched)` hears of each
    // n-gram of the hypothesis that may match: its order less one, and where it ends.
    template <typename Note>
    std::span<const size_t> match(SymbolView hypothesis, SymbolView reference, size_t alphabet,
                                  size_t orders, Note note) {
        matches_.resize(std::max<size_t>(orders, 6));
        const Task task{hypothesis, reference, alphabet, orders};
        if (orders > 6 || reference.size() > 8 * 64) {
            match_by_hashing(task, note);
        } else if (orders > 4) {
            match_by_masks<3>(task, note);
        } else if (orders > 2) {
            match_by_masks<2>(task, note);
        } else {
            match_by_masks<1>(task, note);
        }
        return {matches_.data(), orders};
    }

    std::span<const size_t> match(SymbolView hypothesis, SymbolView reference, size_t alphabet,
                                  size_t orders) {
        // The counts are the same either way, and the masks are over the reference.
        const auto cost = [](SymbolView a, SymbolView b) { return a.size() * (b.size() / 64 + 1); };
        if (cost(reference, hypothesis) < cost(hypothesis, reference))
            std::swap(hypothesis, reference);
        return match(hypothesis, reference, alphabet, orders, [](size_t, size_t, bool) {});
    }

  private:
    struct Task {
        SymbolView hypothesis, reference;
        size_t alphabet, orders;
    };

    // A set of reference positions is a mask of kWords words. Position p is bit p / kWords of word
    // p % kWords, so that moving all positions on by one carries no bits between words.
    template <size_t kWords>
    static Lanes moved_on(const Lanes (&mask)[kWords], size_t word) {
        return word == 0 ? mask[kWords - 1] << 1 : mask[word - 1];
    }

    // Takes one of `places` out of `unused`. Gives 1 in each lane that had none to take.
    template <size_t kWords>
    static Lanes use_one(const Lanes (&places)[kWords], Lanes (&unused)[kWords]) {
        Lanes borrow{1, 1};  // subtracting 1 across the words clears the lowest bit
        for (size_t w = 0; w < kWords; ++w) {
            const Lanes free = places[w] & unused[w];
            const Lanes lowered = free - borrow;
            unused[w] = unused[w] ^ (free & ~lowered);
            borrow = (lowered & ~free) >> 63;
        }
        return borrow;
    }

    // The zeros of each lane, summed in ever wider fields.
    template <size_t kWords>
    static Lanes count_used(const Lanes (&unused)[kWords]) {
        const auto every = [](uint64_t field) { return Lanes{field, field}; };
        Lanes sums{};
        for (const Lanes word : unused) {
            Lanes bits = ~word;
            bits = bits - (bits >> 1 & every(0x5555555555555555));
            bits = (bits & every(0x3333333333333333)) + (bits >> 2 & every(0x3333333333333333));
            sums = sums + ((bits + (bits >> 4)) & every(0x0F0F0F0F0F0F0F0F));
        }
        sums = (sums + (sums >> 8)) & every(0x00FF00FF00FF00FF);
        sums = sums + (sums >> 16);
        return (sums + (sums >> 32)) & every(0xFFFF);
    }

    // Finds the fewest words that hold a mask.
    template <size_t kPairs, size_t kWords = 1, typename Note>
    void match_by_masks(const Task& task, Note note) {
        if constexpr (kWords < 8) {
            if (task.reference.size() > 64 * kWords) {
                return match_by_masks<kPairs, kWords + 1 + kWords / 4>(task, note);
            }
        }
        if (places_.size() < task.alphabet * kWords) places_.resize(2 * task.alphabet * kWords);
        run_on_this_processor([&] { walk<kPairs, kWords>(task, note); });
    }

    // The n-gram that ends here ends in the reference wherever the last step's (n-1)-gram did,
    // moved on, and the symbols agree. The lanes of pair k are the orders k + 1 and k + 1 + kPairs.
    template <size_t kPairs, size_t kWords, typename Note>
    void walk(const Task& task, Note note) {
        const auto [hypothesis, reference, alphabet, orders] = task;
        uint64_t* const places = places_.data();
        for (size_t p = 0; p < reference.size(); ++p) {
            places[reference[p] * kWords + p % kWords] |= uint64_t{1} << (p / kWords);
        }
        Lanes ends[kPairs][kWords] = {}, unused[kPairs][kWords];
        for (auto& mask : unused) std::fill_n(mask, kWords, ~Lanes{});
        for (size_t end = 0; end < hypothesis.size(); ++end) {
            const uint64_t* const last = &places[hypothesis[end] * kWords];
            Lanes first_pair[kWords];
            for (size_t w = 0; w < kWords; ++w) {
                first_pair[w] = Lanes{~uint64_t{0}, moved_on(ends[kPairs - 1], w)[0]};
            }
            for (size_t step = 1; step <= kPairs; ++step) {
                const size_t k = kPairs - step;
                for (size_t w = 0; w < kWords; ++w) {
                    const Lanes prefix = k == 0 ? first_pair[w] : moved_on(ends[k - 1], w);
                    ends[k][w] = prefix & Lanes{last[w], last[w]};
                }
                const Lanes missed = use_one(ends[k], unused[k]);
                if (k < orders) note(k, end, missed[0] == 0);
                if (k + kPairs < orders) note(k + kPairs, end, missed[1] == 0);
            }
        }
        for (size_t k = 0; k < kPairs; ++k) {
            const Lanes used = count_used(unused[k]);
            matches_[k] = used[0];
            matches_[k + kPairs] = used[1];
        }
        for (const Symbol symbol : reference) std::fill_n(&places[symbol * kWords], kWords, 0);
    }

    // Masks cost the product of the lengths; this is linear. It numbers each n-gram by the number
    // of its prefix and its last symbol.
    template <typename Note>
    void match_by_hashing(const Task& task, Note note) {
        const auto [hypothesis, reference, alphabet, orders] = task;
        Symbols hypothesis_ngrams(hypothesis.size()), reference_ngrams(reference.size());
        std::vector<uint32_t> unused;
        std::ranges::fill(matches_, 0);
        for (size_t n = 0; n < std::min({orders, hypothesis.size(), reference.size()}); ++n) {
            numbering_.clear();
            extend(reference_ngrams, reference.subspan(n));
            extend(hypothesis_ngrams, hypothesis.subspan(n));
            unused.assign(numbering_.size(), 0);
            for (const Symbol ngram : reference_ngrams) ++unused[ngram];
            for (size_t start = 0; start < hypothesis_ngrams.size(); ++start) {
                const bool matched = unused[hypothesis_ngrams[start]] > 0;
                unused[hypothesis_ngrams[start]] -= matched;
                matches_[n] += matched;
                note(n, start + n, matched);
            }
        }
    }

    void extend(Symbols& ngrams, SymbolView last_symbols) {
        ngrams.resize(last_symbols.size());
        for (size_t i = 0; i < ngrams.size(); ++i) {
            ngrams[i] = numbering_.number(uint64_t{ngrams[i]} << 32 | last_symbols[i]);
        }
    }

    std::vector<size_t> matches_;
    std::vector<uint64_t> places_;  // of each symbol in the reference; all zero between calls
    Numbering<uint64_t> numbering_;
};

}  // namespace mtgauge
