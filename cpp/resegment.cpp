// A weighted edit distance, in a band around a rough alignment, that also pays for each cut by how
// little the output there looks like the reference at the end of that segment. Row i is the first
// i reference tokens, column j the first j output tokens.
#include "resegment.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <stdexcept>
#include <utility>

#include "guide.hpp"
#include "numbering.hpp"
#include "utf8.hpp"

namespace mtgauge {
namespace {

using enum CharacterKind;

// The costs of edits. All costs were chosen on GPT-4, TSU-HITs and Aya23 of WMT24 en-de, and on
// Online-W of WMT22 en-zh and Online-A of de-en, with and without punctuation.
constexpr int kWordGap = 10, kMarkGap = 7;
constexpr int kOtherWord = 13, kOtherMark = 8, kSameStem = 5, kSameEnding = 9;
// Translations begin alike more often than they end alike, so a stray word goes with the end.
constexpr int kLeading = 2;
// An empty piece, and each reference token that it lacks. Below a gap, or an omission would be
// filled with scraps of its neighbours.
constexpr int kEmpty = 10, kOmitted = 9;

// The costs of cuts.
constexpr int kAfterStop = -10, kNoStop = 20, kOtherCase = 15;
constexpr int kAtLineBreak = -8, kAtParagraph = -25;
constexpr int kStrayMark = 20, kNoSpace = 2, kInsideLatin = 20, kLastResort = 200;
constexpr int kForbidden = std::numeric_limits<int>::max();

constexpr int kStem = 4;            // letters
constexpr int kMargin = 32;         // columns on each side of the rough alignment
constexpr int kLongestUncut = 200;  // tokens; a longer stretch without a cut would widen the bands

// A word, a punctuation mark, or a character of a script without spaces.
struct Token {
    CharacterKind kind;  // of the first character
    int start;
    int line_breaks = 0;  // before it
    bool spaced = false;  // before it
    bool after_stop = false;
    uint32_t ending = 0;          // the last two letters
    uint64_t word = 0, stem = 0;  // hashes

    bool is_word() const { return kind >= kLetter && kind <= kUnspaced; }
};

bool is_letter(CharacterKind kind) { return kind >= kLetter && kind <= kSmall; }

// Adds the tokens of `text`, and returns an empty one that stands at its end.
Token split(std::string_view text, CharacterTable table, std::vector<Token>& tokens) {
    Token next{kSpace, 0};
    int letters = 0;  // of the last token
    bool is_first = true;
    for (size_t at = 0; at < text.size(); ++next.start) {
        const auto [code, bytes] = character_at(text, at);
        at += bytes;
        if (code >= table.size()) throw std::invalid_argument("a character is not in the table");
        next.kind = static_cast<CharacterKind>(table[code] & 0xFF);
        if (next.kind <= kLineBreak) {
            next.spaced = true;
            next.line_breaks += next.kind == kLineBreak;
            continue;
        }
        const bool goes_on =
            !is_first && !next.spaced &&
            (next.kind == kMark || (is_letter(next.kind) && is_letter(tokens.back().kind)));
        if (!goes_on) {
            tokens.push_back(next);
            next.after_stop = next.kind == kStop || (next.after_stop && !next.is_word());
            next.spaced = is_first = false;
            next.line_breaks = letters = 0;
        }
        Token& token = tokens.back();
        token.word = std::rotl(scramble(token.word + (table[code] >> 8) + 1), 23);
        token.ending = token.ending << 16 ^ table[code] >> 8;
        if (++letters <= kStem) token.stem = token.word;
    }
    next.kind = kSpace;
    return next;
}

int gap(const Token& token) { return token.is_word() ? kWordGap : kMarkGap; }

int substitution(const Token& token, const Token& wanted) {
    if (token.stem == wanted.stem) return token.word == wanted.word ? 0 : kSameStem;
    if (token.ending == wanted.ending) return kSameEnding;
    const int alike = wanted.is_word() ? kOtherWord : kOtherMark;
    return token.is_word() == wanted.is_word() ? alike : kWordGap + kMarkGap + kLeading;
}

// What it costs to cut between two tokens, whatever the reference has there.
int cost_of_place(const Token& before, const Token& after, bool is_unspaced_text) {
    if (after.line_breaks > 0) return after.line_breaks > 1 ? kAtParagraph : kAtLineBreak;
    const bool strays = before.kind == kOpening || after.kind == kStop || after.kind == kClosing;
    if (after.spaced) return strays ? kStrayMark : 0;
    if (strays || !is_unspaced_text) return kForbidden;
    const bool is_latin = is_letter(after.kind) && before.kind != kUnspaced;
    return is_latin && !after.after_stop ? kInsideLatin : kNoSpace;
}

// What it costs that the output goes on with `token` where the reference goes on with `wanted`.
int cost_of_mismatch(const Token& token, const Token& wanted) {
    const int stop = token.after_stop ? kAfterStop : wanted.after_stop ? kNoStop : 0;
    return stop + (wanted.kind == kCapital && token.kind == kSmall ? kOtherCase : 0);
}

// A cell holds its cost, and below that the column at which its segment began.
using Cell = int64_t;
constexpr Cell kUnreachable = Cell{1} << 61;
constexpr int kColumnBits = 28;
constexpr Cell kColumnMask = (Cell{1} << kColumnBits) - 1;
Cell cost(int64_t amount) { return amount * (Cell{1} << kColumnBits); }

// The columns [first, first + cells.size()) of a row.
struct Row {
    int first = 0;
    std::vector<Cell> cells;

    int last() const { return first + static_cast<int>(cells.size()); }
    Cell at(int column) const {
        return column >= first && column < last() ? cells[column - first] : kUnreachable;
    }
};

class Cutter {
  public:
    Cutter(std::string_view output, const Column& segments, CharacterTable table) {
        const Token end = split(output, table, output_);
        if (std::ssize(output_) > kColumnMask) throw std::length_error("the output is too long");
        for (const auto& segment : segments) {
            const size_t first = reference_.size();
            const Token after = split(segment.value(), table, reference_);
            if (!joints_.empty() && first < reference_.size()) {
                joints_.back().kind = reference_[first].kind;
            }
            joints_.push_back(after);
            ends_.push_back(static_cast<int>(reference_.size()));
        }
        // Speech systems may write no capitals or no punctuation. Then the reference's say nothing.
        if (lacks(kCapital)) {
            for (Token& joint : joints_) joint.kind = kLetter;
        }
        if (lacks(kStop)) forget_punctuation();
        price_places();
        output_.push_back(end);
    }

    std::vector<int> run(Interrupt& interrupt) {
        find_bands(interrupt);
        Row row{0, std::vector<Cell>(bands_[0].second, kUnreachable)}, spare;
        row.cells[0] = 0;
        std::vector<Row> at_ends;  // for each segment, the row that ends it
        for (size_t segment = 0, i = 0; segment < ends_.size(); ++segment) {
            const Row before = row;
            int64_t omitted = kEmpty;
            begin_segment(row);
            for (; std::cmp_less(i, ends_[segment]); ++i) {
                advance(row, i, spare);
                std::swap(row, spare);
                omitted += kOmitted;
                interrupt.worked(row.cells.size() / 4);
            }
            end_segment(row, before, segment, cost(omitted));
            at_ends.push_back(row);
        }
        std::vector<int> cuts(ends_.size());
        for (int segment = std::ssize(cuts) - 1, j = columns() - 1; segment >= 0; --segment) {
            cuts[segment] = output_[j].start;
            j = static_cast<int>(at_ends[segment].at(j) & kColumnMask);
        }
        return cuts;
    }

  private:
    int columns() const { return static_cast<int>(output_.size()); }

    bool lacks(CharacterKind kind) const {
        const auto given = std::ranges::count(output_, kind, &Token::kind);
        const auto wanted = std::ranges::count(reference_, kind, &Token::kind);
        return 10 * given * std::ssize(reference_) < wanted * std::ssize(output_);
    }

    void forget_punctuation() {
        std::vector<Token> words;
        for (size_t segment = 0, i = 0; segment < ends_.size(); ++segment) {
            for (; std::cmp_less(i, ends_[segment]); ++i) {
                const CharacterKind kind = reference_[i].kind;
                if (kind != kStop && kind != kClosing) words.push_back(reference_[i]);
            }
            ends_[segment] = static_cast<int>(words.size());
            joints_[segment].after_stop = false;
        }
        reference_ = std::move(words);
    }

    void price_places() {
        const auto unspaced = std::ranges::count(output_, kUnspaced, &Token::kind);
        const bool is_unspaced_text = 4 * unspaced > std::ssize(output_);
        places_.assign(output_.size() + 1, 0);
        for (int j = 1, last_cut = 0; j < std::ssize(output_); ++j) {
            places_[j] = cost_of_place(output_[j - 1], output_[j], is_unspaced_text);
            if (j - last_cut > kLongestUncut) places_[j] = std::min(places_[j], kLastResort);
            if (places_[j] != kForbidden) last_cut = j;
        }
    }

    // Each row's band covers the rough alignment, and begins where a cut may be.
    void find_bands(Interrupt& interrupt) {
        Numbering<uint64_t> numbering;
        Symbols given, wanted;
        for (int j = 0; j + 1 < columns(); ++j) given.push_back(numbering.number(output_[j].stem));
        for (const Token& token : reference_) wanted.push_back(numbering.number(token.stem));
        const std::vector<Point> points = guide(given, wanted, interrupt);
        std::vector<int> cut_before(columns());
        for (int j = 1; j < columns(); ++j) {
            cut_before[j] = places_[j] == kForbidden ? cut_before[j - 1] : j;
        }
        bands_.assign(reference_.size() + 1, {columns(), 0});
        for (size_t n = 1; n < points.size(); ++n) {
            const int first = cut_before[std::max(points[n - 1].output - kMargin, 0)];
            const int last = std::min(points[n].output + kMargin + 1, columns());
            for (int i = points[n - 1].reference; i <= points[n].reference; ++i) {
                bands_[i] = {std::min(bands_[i].first, first), last};
            }
        }
    }

    // A segment may begin at any cut, and with tokens that the reference lacks.
    void begin_segment(Row& row) const {
        Cell left = kUnreachable;
        for (int j = row.first; j < row.last(); ++j) {
            Cell& cell = row.cells[j - row.first];
            cell = std::min((cell & ~kColumnMask) | j, left);
            left = cell + cost(gap(output_[j]) + kLeading);
        }
    }

    // The row below `above`, for the reference token i.
    void advance(const Row& above, size_t i, Row& row) const {
        const Token wanted = reference_[i];
        const auto [first, last] = bands_[i + 1];
        const Cell missing = cost(gap(wanted));
        row.first = first;
        row.cells.resize(last - first);
        Cell left = kUnreachable, diagonal = kUnreachable;
        for (int j = std::max(first - 1, 0); j < last; ++j) {
            const Cell up = above.at(j);
            if (j >= first) {
                const Cell cell = std::min(std::min(diagonal, up + missing), left);
                row.cells[j - first] = cell;
                left = cell + cost(gap(output_[j]));
            }
            diagonal = up + cost(substitution(output_[j], wanted));
        }
    }

    // Adds the cost of a cut to each cell. Leaving the segment empty may be cheaper.
    void end_segment(Row& row, const Row& before, size_t segment, Cell omitted) const {
        for (int j = row.first; j < row.last(); ++j) {
            Cell& cell = row.cells[j - row.first];
            if (places_[j] == kForbidden) {
                cell = kUnreachable;
                continue;
            }
            if (j + 1 < columns()) {
                cell += cost(places_[j] + cost_of_mismatch(output_[j], joints_[segment]));
            }
            cell = std::min({cell, ((before.at(j) & ~kColumnMask) | j) + omitted, kUnreachable});
        }
    }

    std::vector<Token> output_;  // and an empty token at its end
    std::vector<Token> reference_;
    std::vector<Token> joints_;  // how each segment ends, with the kind of what follows it
    std::vector<int> ends_;      // of the segments, in reference tokens
    std::vector<int> places_;    // the cost of a cut before each output token
    std::vector<std::pair<int, int>> bands_;
};

}  // namespace

std::vector<int> cut_points(std::string_view output, const Column& segments, CharacterTable table,
                            Interrupt& interrupt) {
    return Cutter(output, segments, table).run(interrupt);
}

}  // namespace mtgauge
