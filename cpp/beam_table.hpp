// The edit distance table of TER. As in sacreBLEU, only the cells in a beam around the diagonal
// exist. Row i is the first i hypothesis words, column j the first j reference words.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "bit_row.hpp"
#include "shifts.hpp"
#include "symbols.hpp"
#include "word_places.hpp"

namespace mtgauge {

constexpr int kUnreachable = std::numeric_limits<int>::max() / 2;
constexpr int kTerReach = 25;  // columns on each side of the diagonal

// The columns [first, last) of one row.
struct Band {
    int first, last;

    bool holds(int column) const { return column >= first && column < last; }
};

class Beam {
  public:
    Beam(size_t hypothesis_length, size_t reference_length, int reach)
        : columns_(static_cast<int>(reference_length) + 1),
          slope_(static_cast<double>(reference_length) /
                 static_cast<double>(std::max<size_t>(hypothesis_length, 1))),
          reach_(slope_ / 2 > reach ? static_cast<int>(std::ceil(slope_ / 2 + reach)) : reach) {}

    // Whether a band, and its step from the last one, fit a machine word.
    bool is_narrow() const { return reach_ <= kTerReach && slope_ < 2 * kTerReach - 1; }

    // Whether it leaves out no cell.
    bool is_whole() const { return columns_ <= reach_; }

    Band band(size_t row) const {
        if (row == 0) return {0, columns_};
        // In floating point, because the original's rounding decides where the beam lies.
        const int diagonal = static_cast<int>(static_cast<double>(row) * slope_);
        return {std::max(0, diagonal - reach_), std::min(columns_, diagonal + reach_)};
    }

  private:
    int columns_;
    double slope_;
    int reach_;
};

// Rows of one machine word, for a table that the beam covers whole.
class WholeRows {
  public:
    struct Row {
        BitRow bits;
        int base = 0;  // the value in column 0

        bool parallels(const Row& other) const { return bits == other.bits; }
    };

    explicit WholeRows(const WordPlaces& places) : places_(&places) {}

    void prepare(const Beam& beam, size_t) { inside_ = low_bits(beam.band(0).last - 1); }

    Row next_row(const Row& above, size_t, Symbol word) const {
        Carry carry;
        const BitRow bits = above.bits.below(places_->window(word, 0), carry);
        return {{bits.rises | ~inside_, bits.falls & inside_}, above.base + 1};
    }

    int cell(const Row& row, size_t, int column) const {
        return row.base + row.bits.rise_over((uint64_t{1} << column) - 1);
    }

  private:
    const WordPlaces* places_;
    uint64_t inside_ = 0;
};

// Rows of one machine word. Cells outside the beam are given values that rise away from it and may
// not match, so no path gains by them.
class BitRows {
  public:
    struct Row {
        BitRow bits;   // of the columns after the anchor
        int base = 0;  // the value in the anchor column

        bool parallels(const Row& other) const { return bits == other.bits; }
    };

    explicit BitRows(const WordPlaces& places) : places_(&places) {}

    void prepare(const Beam& beam, size_t rows) {
        frames_.resize(rows);
        frames_[0] = {beam.band(0), 0, 0, 0, 0};
        for (size_t i = 1; i < rows; ++i) {
            const Frame& above = frames_[i - 1];
            const Band band = beam.band(i);
            const int anchor = std::max(0, band.first - 1);
            const uint64_t diagonals = low_bits(above.band.last - anchor) &
                                       ~low_bits(std::max(0, above.band.first - anchor));
            frames_[i] = {band, anchor, anchor - above.anchor, low_bits(band.last - 1 - anchor),
                          diagonals};
        }
    }

    Row next_row(const Row& above, size_t i, Symbol word) const {
        const Frame& frame = frames_[i];
        auto [bits, base] = above;
        if (frame.step > 0) {
            base = value(above, frame.step);
            bits = {~(~bits.rises >> frame.step), bits.falls >> frame.step};
        }
        Carry carry;
        bits = bits.below(places_->window(word, frame.anchor) & frame.diagonals, carry);
        return {{bits.rises | ~frame.inside, bits.falls & frame.inside}, base + 1};
    }

    int cell(const Row& row, size_t i, int column) const {
        if (i == 0) return column;
        const Frame& frame = frames_[i];
        return frame.band.holds(column) ? value(row, column - frame.anchor) : kUnreachable;
    }

  private:
    struct Frame {
        Band band;
        int anchor;          // the column before the band
        int step;            // how far the anchor has moved since the row above
        uint64_t inside;     // the columns in the band
        uint64_t diagonals;  // the columns whose upper left neighbour is in the beam
    };

    static int value(const Row& row, int offset) {
        return row.base + row.bits.rise_over((uint64_t{1} << offset) - 1);
    }

    const WordPlaces* places_;
    std::vector<Frame> frames_;
};

// Rows as plain numbers: for a wider beam, and for `Words` that price their own substitutions.
template <typename Words>
class WideRows {
  public:
    struct Row {
        std::vector<int> cells;  // of the band, less the base
        int base = 0;

        bool parallels(const Row& other) const { return cells == other.cells; }
    };

    explicit WideRows(const Words& words) : words_(&words) {}

    void prepare(const Beam& beam, size_t rows) {
        bands_.resize(rows);
        for (size_t i = 0; i < rows; ++i) bands_[i] = beam.band(i);
    }

    Row next_row(const Row& above, size_t i, Symbol word) const {
        Row row;
        int cost = kUnreachable;
        for (int j = bands_[i].first; j < bands_[i].last; ++j) {
            cost = std::min(cost, cell(above, i - 1, j)) + 1;
            if (j > 0) {
                cost =
                    std::min(cost, cell(above, i - 1, j - 1) + words_->substitution(word, j - 1));
            }
            if (row.cells.empty()) row.base = cost;
            row.cells.push_back(cost - row.base);
        }
        return row;
    }

    int cell(const Row& row, size_t i, int column) const {
        if (i == 0) return column;
        const Band band = bands_[i];
        return band.holds(column) ? row.base + row.cells[column - band.first] : kUnreachable;
    }

  private:
    const Words* words_;
    std::vector<Band> bands_;
};

template <typename Rule>
class BeamTable {
  public:
    explicit BeamTable(Rule rule) : rule_(std::move(rule)) {}

    void prepare(const Beam& beam, size_t hypothesis_length, size_t reference_length) {
        rule_.prepare(beam, hypothesis_length + 1);
        rows_.resize(hypothesis_length + 1);
        rows_[0] = {};
        last_column_ = static_cast<int>(reference_length);
    }

    // Computes the rows for `hypothesis`, whose first `unchanged` words are as in the last call.
    void fill(SymbolView hypothesis, size_t unchanged) {
        for (size_t i = unchanged + 1; i < rows_.size(); ++i) {
            rows_[i] = rule_.next_row(rows_[i - 1], i, hypothesis[i - 1]);
        }
    }

    int cell(size_t i, int column) const { return rule_.cell(rows_[i], i, column); }
    int distance() const { return cell(rows_.size() - 1, last_column_); }

    // The distance that the filled `hypothesis` would have after exchanging two parts, neither
    // empty.
    int distance_after(SymbolView hypothesis, Exchange exchange) const {
        size_t i = exchange.first, from = exchange.middle;
        const size_t first = exchange.first, last = exchange.last;
        typename Rule::Row row = rows_[i];
        while (i < last) {
            row = rule_.next_row(row, ++i, hypothesis[from]);
            from = from + 1 == last ? first : from + 1;
        }
        // Once a row is parallel to the old one, both tables would grow alike.
        while (!row.parallels(rows_[i])) {
            if (i == hypothesis.size()) return rule_.cell(row, i, last_column_);
            row = rule_.next_row(row, i + 1, hypothesis[i]);
            ++i;
        }
        return distance() + row.base - rows_[i].base;
    }

  private:
    Rule rule_;
    std::vector<typename Rule::Row> rows_;
    int last_column_ = 0;
};

}  // namespace mtgauge
