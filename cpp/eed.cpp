#include "eed.hpp"

#include <algorithm>
#include <cstdlib>

#include "symbols.hpp"

namespace mtgauge {
namespace {

constexpr double kExtraCharacter = 0.2;
constexpr double kJump = 2;
constexpr double kCoverage = 0.3;

// In floating point, because the original's rounding decides which column is the cheapest.
double extended_edit_distance(SymbolView hypothesis, SymbolView reference, Interrupt& interrupt) {
    std::vector<double> row(hypothesis.size() + 1, 1);
    std::vector<int> visits(row.size());
    row[0] = 0;
    for (const Symbol wanted : reference) {
        double diagonal = row[0];
        double left = row[0] += 1;
        for (size_t i = 1; i < row.size(); ++i) {
            const double from_above =
                std::min(diagonal + (hypothesis[i - 1] != wanted), row[i] + 1);
            diagonal = row[i];
            row[i] = left = std::min(from_above, left + kExtraCharacter);
        }
        const auto cheapest = std::ranges::min_element(row);
        ++visits[cheapest - row.begin()];
        if (wanted == ' ') {
            const double after_jump = *cheapest + kJump;
            for (double& cost : row) cost = std::min(cost, after_jump);
        }
        interrupt.worked(row.size() / 4);
    }
    double uneven = 0;
    for (const int count : visits) uneven += std::abs(count - 1);
    const double penalty = kCoverage * uneven;
    return std::min(1.0, (row.back() + penalty) / (reference.size() + penalty));
}

}  // namespace

void eed_statistics(const Column& hypotheses, const Column& references, Rows rows,
                    Interrupt& interrupt) {
    CharacterEncoder encoder(true);
    Symbols hypothesis, reference;
    for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
        if (!references[segment]) continue;
        encoder.clear();
        encoder.encode(hypotheses[segment].value(), hypothesis);
        encoder.encode(*references[segment], reference);
        rows[segment][0] = extended_edit_distance(hypothesis, reference, interrupt);
    }
}

}  // namespace mtgauge
