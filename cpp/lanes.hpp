// Two 64-bit words that are worked on together: one vector register with GCC and Clang, on x86-64
// and ARM alike, and a plain pair elsewhere. The sanitizer build tests the plain pair.
#pragma once

#include <cstdint>

namespace mtgauge {

#if defined(__GNUC__) && !defined(MTGAUGE_PORTABLE)

using Lanes = uint64_t __attribute__((vector_size(16)));

#else

struct Lanes {
    uint64_t low, high;

    uint64_t operator[](int lane) const { return lane == 0 ? low : high; }
    Lanes operator~() const { return {~low, ~high}; }
    Lanes operator<<(int bits) const { return {low << bits, high << bits}; }
    Lanes operator>>(int bits) const { return {low >> bits, high >> bits}; }
    Lanes operator&(Lanes other) const { return {low & other.low, high & other.high}; }
    Lanes operator|(Lanes other) const { return {low | other.low, high | other.high}; }
    Lanes operator^(Lanes other) const { return {low ^ other.low, high ^ other.high}; }
    Lanes operator+(Lanes other) const { return {low + other.low, high + other.high}; }
    Lanes operator-(Lanes other) const { return {low - other.low, high - other.high}; }
};

#endif

}  // namespace mtgauge
