// A hash table that numbers distinct keys from 0. It is emptied for every segment, which is why
// std::unordered_map, with an allocation for each key, will not do.
#pragma once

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
        ++generation_;
        size_ = 0;
    }

    uint32_t number(const Key& key) {
        if (size_ * kSlotsPerKey >= slots_.size()) grow();
        Slot& slot = slot_for(key);
        if (slot.generation != generation_) slot = {key, generation_, size_++};
        return slot.number;
    }

  private:
    static constexpr size_t kSlotsPerKey = 4;

    // A slot from an earlier generation counts as empty.
    struct Slot {
        Key key{};
        uint64_t generation = 0;
        uint32_t number = 0;
    };

    Slot& slot_for(const Key& key) {
        size_t at = scramble(hash_of(key)) >> (64 - bits_);
        while (slots_[at].generation == generation_ && !(slots_[at].key == key)) {
            at = (at + 1) & ((size_t{1} << bits_) - 1);
        }
        return slots_[at];
    }

    void grow() {
        std::vector<Slot> old(size_t{1} << ++bits_);
        old.swap(slots_);
        for (const Slot& slot : old) {
            if (slot.generation == generation_) slot_for(slot.key) = slot;
        }
    }

    int bits_ = 9;
    std::vector<Slot> slots_ = std::vector<Slot>(size_t{1} << bits_);
    uint64_t generation_ = 1;
    uint32_t size_ = 0;
};

}  // namespace mtgauge
