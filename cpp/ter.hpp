#pragma once

#include <cstdint>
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

// A word or a break of a subtitle, with the times of its cue.
struct TimedToken {
    uint32_t symbol;
    bool is_break;
    int64_t start, end;
};

// SubER's edits: TER's, where a token may only meet one of its own kind that is shown with it.
EditScript subtitle_script(const std::vector<TimedToken>& hypothesis,
                           const std::vector<TimedToken>& reference, Interrupt& interrupt);

// Fills each row with the edits and the reference length. A segment without a reference keeps its
// zeros.
void ter_statistics(const Column& hypotheses, const Column& references, Rows rows,
                    Interrupt& interrupt);

}  // namespace mtgauge
