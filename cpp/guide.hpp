// A rough alignment of two long texts, in time that grows only with their length.
#pragma once

#include <vector>

#include "batch.hpp"
#include "symbols.hpp"

namespace mtgauge {

// The first `output` symbols go with the first `reference` symbols.
struct Point {
    int output, reference;
};

// Points that rise on both sides, from the texts' beginnings to their ends. From one to the next,
// at least one side moves by no more than some hundred symbols.
std::vector<Point> guide(SymbolView output, SymbolView reference, Interrupt& interrupt);

}  // namespace mtgauge
