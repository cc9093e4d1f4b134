// Cutting a translation so that its pieces match the segments of a reference.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "batch.hpp"

namespace mtgauge {

// What a character is to the cutting. Python's Unicode tables decide.
enum class CharacterKind : uint8_t {
    kSpace,
    kLineBreak,
    kLetter,  // or digit
    kCapital,
    kSmall,
    kUnspaced,  // of a script without spaces: a token of its own
    kMark,      // stays with the character before it
    kStop,      // ends a sentence
    kOpening,
    kClosing,  // or a comma, and whatever else no segment begins with
    kSymbol,
};

// By code point: the character that stands for it in comparisons, times 256, plus its kind.
using CharacterTable = std::span<const uint32_t>;

// Where the piece for each segment ends, in code points of the output. No segment may be missing.
std::vector<int> cut_points(std::string_view output, const Column& segments, CharacterTable table,
                            Interrupt& interrupt);

}  // namespace mtgauge
