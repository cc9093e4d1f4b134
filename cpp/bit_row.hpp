// Up to 64 cells of a row of the edit distance table, as the differences between neighbours
// (Myers 1999).
#pragma once

#include <cstdint>

namespace mtgauge {

// The lowest `count` bits.
constexpr uint64_t low_bits(int count) {
    return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

// Summed in ever wider fields. On plain x86-64, GCC makes std::popcount a library call, which took
// a seventh of TER's time. Where there is an instruction, compilers know this form and use it.
constexpr int count_ones(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return static_cast<int>(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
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
        return count_ones(rises & columns) - count_ones(falls & columns);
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
