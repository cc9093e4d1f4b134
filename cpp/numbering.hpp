// A hash table that numbers distinct keys from 0. It is emptied for every segment, which is why
// std::unordered_map, with an allocation for each key, will not do.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace mtgauge {

constexpr uint64_t scramble(uint64_t value) { return value * 0x9E3779B97F4A7C15; }
constexpr uint64_t hash_of(uint64_t key) { return key; }

template <typename Key>
class Numbering {
  public:
    uint32_t size() const { return size_; }

    void clear() {
        base_ += size_;
        size_ = 0;
        if (base_ > kLastBase) {
            std::ranges::fill(slots_, 0);
            base_ = 1;
        }
    }

    // Whether a key is new is too hard to predict for a branch. So it is stored in any case, and an
    // empty slot leads to that copy.
    uint32_t number(const Key& key) {
        if (size_ == room_) grow();
        const uint32_t next = size_;
        keys_[next] = key;
        for (size_t at = home_of(key);; at = after(at)) {
            const uint32_t number = std::min(slots_[at] - base_, next);
            if (keys_[number] == key) {
                slots_[at] = base_ + number;
                size_ = next + (number == next);
                return number;
            }
        }
    }

  private:
    static constexpr size_t kSlotsPerKey = 4, kFewestKeys = 64;
    static constexpr uint32_t kLastBase = 1 << 20;

    size_t home_of(const Key& key) const { return scramble(hash_of(key)) >> (64 - bits_); }
    size_t after(size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

    [[gnu::noinline]] void grow() {
        room_ = std::max<uint32_t>(2 * room_, kFewestKeys);
        keys_.resize(room_);
        while ((size_t{1} << bits_) < kSlotsPerKey * room_) ++bits_;
        slots_.assign(size_t{1} << bits_, 0);
        for (uint32_t number = 0; number < size_; ++number) {
            size_t at = home_of(keys_[number]);
            while (slots_[at] != 0) at = after(at);
            slots_[at] = base_ + number;
        }
    }

    std::vector<Key> keys_;        // by number
    std::vector<uint32_t> slots_;  // a key's number plus the base; anything lower is empty
    uint32_t base_ = 1, size_ = 0, room_ = 0;
    int bits_ = 11;  // sparse from the start, so that a sentence's keys rarely collide
};

}  // namespace mtgauge
