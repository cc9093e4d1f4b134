#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace mtgauge {

// Lines are numbered through all pools. `first` has each pool's highest line far to the left. At
// `steps[i]`, which rise, the line `losers[i]` gives way to `winners[i]`.
struct Envelopes {
    std::vector<int64_t> first, losers, winners;
    std::vector<double> steps;
};

// The upper envelope of each pool's lines, intercept + step × slope (Och 2003). Pool i has the
// lines from `bounds[i]` to `bounds[i + 1]`, at least one. Of equal lines the first counts.
Envelopes upper_envelopes(std::span<const double> intercepts, std::span<const double> slopes,
                          std::span<const int64_t> bounds);

}  // namespace mtgauge
