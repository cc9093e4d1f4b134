// Where each word stands in a reference, as bit masks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "symbols.hpp"

namespace mtgauge {

class WordPlaces {
  public:
    void index(SymbolView reference, size_t alphabet) {
        reference_ = reference;
        stride_ = reference.size() / 64 + 2;
        tabled_ = alphabet * stride_ <= kLargestTable;
        if (!tabled_) return;
        table_.assign(alphabet * stride_, 0);
        for (size_t p = 0; p < reference.size(); ++p) {
            table_[reference[p] * stride_ + p / 64] |= uint64_t{1} << (p % 64);
        }
    }

    // Bit k says whether reference[first + k] is `word`. `first` is at most the reference's length.
    uint64_t window(Symbol word, size_t first) const {
        if (tabled_) {
            const uint64_t* masks = &table_[word * stride_ + first / 64];
            return masks[0] >> (first % 64) | masks[1] << 1 << (63 - first % 64);
        }
        uint64_t mask = 0;
        for (size_t k = 0; k < std::min<size_t>(64, reference_.size() - first); ++k) {
            mask |= uint64_t{reference_[first + k] == word} << k;
        }
        return mask;
    }

  private:
    // The table grows with the square of the length, so whole documents do without.
    static constexpr size_t kLargestTable = 1 << 21;
    SymbolView reference_;
    std::vector<uint64_t> table_;
    size_t stride_ = 0;
    bool tabled_ = false;
};

}  // namespace mtgauge
