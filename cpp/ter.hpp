#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "batch.hpp"
#include "shifts.hpp"

namespace mtgauge {

// The shifts apply in turn. The steps then align the shifted hypothesis with the reference:
// '=' match, 'S' substitution, 'I' extra hypothesis word, 'D' reference word missing.
struct EditScript {
    std::vector<Shift> shifts;
    std::string steps;
};

// Both texts are split at white space.
EditScript ter_script(std::string_view hypothesis, std::string_view reference,
                      Interrupt& interrupt);

// Fills each row with the edits and the reference length. A segment without a reference keeps its
// zeros.
void ter_statistics(const Column& hypotheses, const Column& references, Rows rows,
                    Interrupt& interrupt);

}  // namespace mtgauge
