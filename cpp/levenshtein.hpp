// The exact edit distance to one reference, 64 table cells at a time (Myers 1999). Row i is the
// first i hypothesis symbols, column j the first j reference symbols.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "batch.hpp"
#include "bit_row.hpp"
#include "symbols.hpp"
#include "word_places.hpp"

namespace mtgauge {

class Levenshtein {
  public:
    explicit Levenshtein(Interrupt& interrupt) : interrupt_(interrupt) {}

    // The reference must outlive the calls that follow.
    void aim_at(SymbolView reference, size_t alphabet);
    size_t distance(SymbolView hypothesis);

    // One optimal alignment, in the letters of an EditScript. From the end, it prefers the
    // diagonal, then an extra symbol, then a missing one. It lasts until the next call.
    const std::string& steps(SymbolView hypothesis);

  private:
    // Tracing back keeps every so many rows, and fills in those between again as it meets them.
    static constexpr size_t kStretch = 256;

    void advance(const BitRow* above, BitRow* row, Symbol symbol);
    size_t cell(const BitRow* row, size_t i, size_t j) const;
    void trace_stretch(SymbolView hypothesis, size_t first, size_t& i, size_t& j);

    Interrupt& interrupt_;
    SymbolView reference_;
    WordPlaces places_;
    size_t blocks_ = 0;  // of 64 columns, in a row
    std::vector<BitRow> row_, kept_rows_, stretch_;
    std::string steps_;
};

// Fills each row with the substitutions, deletions, insertions and the reference length. Without
// a splitting, the symbols are the characters, spaces among them.
void levenshtein_statistics(const Column& hypotheses, const Column& references,
                            std::optional<Splitting> splitting, Rows rows, Interrupt& interrupt);

std::string levenshtein_steps(SymbolView hypothesis, SymbolView reference, Interrupt& interrupt);

}  // namespace mtgauge
