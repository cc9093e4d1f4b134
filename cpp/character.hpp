#pragma once

#include "batch.hpp"

namespace mtgauge {

// Fills each row with CharacTER, from 0 to 1, or NaN where the search for shifts would take more
// than `budget` steps. Words are separated by white space.
void character_statistics(const Column& hypotheses, const Column& references, double budget,
                          Rows rows, Interrupt& interrupt);

}  // namespace mtgauge
