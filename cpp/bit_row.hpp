// Up to 64 cells of a row of the edit distance table, as the differences between neighbours
// (Myers 1999).
#pragma once

#include <cstdint>

namespace mtgauge {

// The lowest `count` bits.
constexpr uint64_t low_bits(int count) {
    return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// The ones of `plus` less those of `minus`, summed in ever wider fields. On plain x86-64, GCC makes
// std::popcount a library call, which took a seventh of TER's time.
constexpr int surplus_of_ones(uint64_t plus, uint64_t minus) {
    constexpr uint64_t kBytes = 0x0101010101010101;
    const auto by_nibble = [](uint64_t bits) {
        const uint64_t pairs = bits - (bits >> 1 & 0x55 * kBytes);
        return (pairs & 0x33 * kBytes) + (pairs >> 2 & 0x33 * kBytes);
    };
    const uint64_t nibbles = by_nibble(plus) + by_nibble(~minus);
    const uint64_t bytes = (nibbles & 0x0F * kBytes) + (nibbles >> 4 & 0x0F * kBytes);
    return static_cast<int>(bytes * kBytes >> 56) - 64;
}

// How the cell to the left of a row's first compares with the one above it.
struct Carry {
    uint64_t grew = 1, shrank = 0;
};

// Bit k compares the cell in column k + 1 with the one before. The default is the table's top row.
struct BitRow {
    uint64_t rises = ~uint64_t{0}, falls = 0;

    bool operator==(const BitRow&) const = default;

    // How much the value changes over the `columns`.
    int rise_over(uint64_t columns) const {
        return surplus_of_ones(rises & columns, falls & columns);
    }

    // The next row, whose symbol matches in the columns `equal`. `carry` moves on to its right end.
    BitRow below(uint64_t equal, Carry& carry) const {
        equal |= carry.shrank;
        const uint64_t as_diagonal = (((equal & rises) + rises) ^ rises) | equal | falls;
        const uint64_t grew = falls | ~(as_diagonal | rises), shrank = as_diagonal & rises;
        const uint64_t grew_left = grew << 1 | carry.grew, shrank_left = shrank << 1 | carry.shrank;
        carry = {grew >> 63, shrank >> 63};
        return {shrank_left | ~(as_diagonal | grew_left), grew_left & as_diagonal};
    }
};

}  // namespace mtgauge
