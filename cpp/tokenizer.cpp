#include "tokenizer.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "utf8.hpp"

#if defined(__SSE2__) && !defined(MTGAUGE_PORTABLE)
#define MTGAUGE_SSE2
#include <emmintrin.h>
#endif

namespace mtgauge {
namespace {

// What a byte does to the token that it stands in.
enum Kind : uint8_t { kPlain, kSpace, kAlone, kPoint, kDash, kApostrophe, kWide };
using Kinds = std::array<Kind, 256>;

constexpr std::string_view kMtevalSymbols = "!\"#$%&()*+/:;<=>?@[\\]^_`{|}~";

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool is_ascii_punctuation(char byte) {
    static constexpr auto kIsPunctuation = [] {
        std::array<bool, 256> table{};
        for (const char mark : kMtevalSymbols) table[mark] = true;
        table['.'] = table[','] = table['-'] = table['\''] = true;
        return table;
    }();
    return kIsPunctuation[static_cast<unsigned char>(byte)];
}

constexpr bool is_tercom(Splitting splitting) {
    return splitting == Splitting::kTercom || splitting == Splitting::kTercomAsian;
}

using Range = std::pair<char32_t, char32_t>;

bool is_in(std::span<const Range> ranges, char32_t code) {
    return std::ranges::any_of(
        ranges, [code](Range range) { return code >= range.first && code <= range.second; });
}

// sacreBLEU means the second range to be Extension B (U+20000 to U+2A6D6), but its escapes are a
// digit too long. So curly quotes and the euro sign count as Chinese, and Extension B does not.
constexpr Range kChinese[] = {
    {0x4E00, 0x9FBB}, {0x2001, 0x2A6D}, {0xFF00, 0xFFEF}, {0x2FF0, 0x303F}, {0x2E80, 0x2FDF},
    {0x3100, 0x312F}, {0x31A0, 0x31EF}, {0x3200, 0x4DB5}, {0xF900, 0xFA2D}, {0xFA30, 0xFA6A},
    {0xFA70, 0xFAD9}, {0xFE10, 0xFE1F}, {0xFE30, 0xFE4F}};

// Ideographs, then marks. Kana are missing because the original's rules for them never match.
constexpr Range kTercomAsian[] = {
    {0x4E00, 0x9FFF}, {0x2E80, 0x2EFF}, {0x31C0, 0x31EF}, {0x3200, 0x4DBF}, {0xF900, 0xFAFF},
    {0xFE30, 0xFE4F}, {0x3001, 0x3002}, {0x3008, 0x3011}, {0x3014, 0x301F}, {0x30FB, 0x30FB},
    {0xFF01, 0xFF02}, {0xFF08, 0xFF09}, {0xFF0C, 0xFF0C}, {0xFF0E, 0xFF0E}, {0xFF1A, 0xFF1B},
    {0xFF1F, 0xFF1F}, {0xFF61, 0xFF65}};

constexpr Kind kind_of(unsigned char byte, Splitting splitting) {
    if (byte >= 0x80) return is_continuation(byte) ? kPlain : kWide;
    if (is_space(byte)) return kSpace;
    if (splitting == Splitting::kCharacters) return kAlone;
    if (splitting == Splitting::kSpaces || splitting == Splitting::kChrfWords) return kPlain;
    if (byte == '.' || byte == ',') return kPoint;
    if (byte == '-') return kDash;
    if (byte == '\'' && is_tercom(splitting)) return kApostrophe;
    return kMtevalSymbols.find(static_cast<char>(byte)) == std::string_view::npos ? kPlain : kAlone;
}

const Kinds& kinds_of(Splitting splitting) {
    static const auto tables = [] {
        std::array<Kinds, static_cast<size_t>(Splitting::kTercomAsian) + 1> all;
        for (size_t n = 0; n < all.size(); ++n) {
            for (int byte = 0; byte < 256; ++byte) {
                all[n][byte] = kind_of(static_cast<unsigned char>(byte), static_cast<Splitting>(n));
            }
        }
        return all;
    }();
    return tables[static_cast<size_t>(splitting)];
}

Kind kind_of_wide(char32_t code, Splitting splitting) {
    if (is_space(code)) return kSpace;
    const bool is_alone = splitting == Splitting::kCharacters ||
                          (splitting == Splitting::kChinese && is_in(kChinese, code)) ||
                          (splitting == Splitting::kTercomAsian && is_in(kTercomAsian, code));
    return is_alone ? kAlone : kPlain;
}

// Bit k is set if byte `first` + k may end a token. It may be set for a plain byte too.
uint64_t find_stops(std::string_view text, size_t first, [[maybe_unused]] Splitting splitting,
                    const Kinds& kinds) {
    const size_t count = std::min<size_t>(text.size() - first, 64);
    uint64_t stops = 0;
#ifdef MTGAUGE_SSE2
    if (text.size() >= 16 && splitting != Splitting::kCharacters) {
        const auto within = [](__m128i bytes, int low, int high) {
            const __m128i moved = _mm_add_epi8(bytes, _mm_set1_epi8(static_cast<char>(128 - low)));
            return _mm_cmplt_epi8(moved, _mm_set1_epi8(static_cast<char>(high - low - 127)));
        };
        for (size_t offset = 0; offset < 64; offset += 16) {
            const size_t from = std::min(first + offset, text.size() - 16);
            const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(&text[from]));
            // Letters, digits, continuations, and the leads of U+00C0 to U+07FF never end one.
            const __m128i plain = _mm_or_si128(
                _mm_or_si128(within(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), 'a', 'z'),
                             within(bytes, '0', '9')),
                _mm_or_si128(within(bytes, 0x80, 0xBF), within(bytes, 0xC3, 0xDF)));
            const uint64_t found = ~_mm_movemask_epi8(plain) & 0xFFFF;
            stops |= found >> (first + offset - from) << offset;
        }
        return stops;
    }
#endif
    for (size_t k = 0; k < count; ++k) {
        stops |= uint64_t{kinds[static_cast<unsigned char>(text[first + k])] != kPlain} << k;
    }
    return stops;
}

// Whether the mark may belong to something that `unescape` replaces.
bool may_be_replaced(std::string_view text, size_t at) {
    if (text[at] != '-') return text[at] == '&' || text[at] == '<';
    return (at > 0 && text[at - 1] == '\n') || text.substr(at).starts_with("-\n");
}

// Tercom splits off "'s" before a space, which by then stands around every symbol too.
bool is_possessive(std::string_view text, size_t at) {
    const std::string_view rest = text.substr(at);
    return rest.starts_with("'s") && (rest.size() == 2 || rest[2] == ' ' || rest[2] == '\n' ||
                                      kMtevalSymbols.find(rest[2]) != std::string_view::npos);
}

// A full stop or comma stands alone after a non-digit, or before one. The original finds the first
// case with a regular expression whose matches cannot overlap, so in a run it sees only every
// other mark: "a..5" gives "a . .5".
class PointRule {
  public:
    // 13a pads the line with spaces and zh does not, which keeps a final "2020." whole.
    PointRule(std::string_view text, bool padded) : text_(text), padded_(padded) {}

    bool stands_alone(size_t at) {
        if (at == 0 ? padded_ : !is_digit(text_[at - 1]) && at != after_match_) {
            after_match_ = at + 1;
            return true;
        }
        return at + 1 == text_.size() ? padded_ : !is_digit(text_[at + 1]);
    }

  private:
    std::string_view text_;
    bool padded_;
    size_t after_match_ = 0;
};

std::string replace_all(std::string_view text, std::string_view old, std::string_view by) {
    std::string result;
    for (size_t at; (at = text.find(old)) != std::string_view::npos;) {
        result.append(text.substr(0, at)).append(by);
        text.remove_prefix(at + old.size());
    }
    return result.append(text);
}

}  // namespace

Tokenizer::Tokenizer(Splitting splitting) : splitting_(splitting) {}

Tokens Tokenizer::split(std::string_view text) {
    const bool unescapes = splitting_ == Splitting::kMteval || is_tercom(splitting_);
    if (unescapes) text = strip_right(text);
    if (splitting_ == Splitting::kChinese) text = strip_left(strip_right(text));
    bool has_escape = false;  // few lines do, so they are the ones to be scanned twice
    auto words = scan(text, has_escape);
    if (unescapes && has_escape) {
        text = unescape(text);
        words = scan(text, has_escape);
    }
    return {text, splitting_ == Splitting::kChrfWords ? detach_punctuation(words) : words};
}

// The replacements of 13a and Tercom. They apply in sequence, so "&amp;lt;" gives "<".
std::string_view Tokenizer::unescape(std::string_view text) {
    constexpr std::pair<std::string_view, std::string_view> kEntities[] = {
        {"&quot;", "\""}, {"&amp;", "&"}, {"&lt;", "<"}, {"&gt;", ">"}};
    std::string& line = rewritten_.emplace_front(
        is_tercom(splitting_) ? replace_all(text, "\n-", "")
                              : replace_all(replace_all(text, "<skipped>", ""), "-\n", ""));
    for (const auto& [old, by] : kEntities) line = replace_all(line, old, by);
    return line;
}

std::span<const std::string_view> Tokenizer::scan(std::string_view text, bool& has_escape) {
    const Splitting splitting = splitting_;
    const Kinds& kinds = kinds_of(splitting);
    PointRule points(text, splitting != Splitting::kChinese);
    size_t count = 0, start = 0;
    std::string_view* words = words_.data();
    const auto end_word = [&](size_t end) {  // an empty one is overwritten by the next
        words[count] = {text.data() + start, end - start};
        count += end > start;
        start = end;
    };
    for (size_t first = 0; first < text.size(); first += 64) {
        if (words_.size() < count + 67) words_.resize(2 * count + 67);  // a word a byte, and spares
        words = words_.data();
        for (uint64_t stops = find_stops(text, first, splitting, kinds); stops;
             stops &= stops - 1) {
            const size_t at = first + std::countr_zero(stops);
            Kind kind = kinds[static_cast<unsigned char>(text[at])];
            size_t bytes = 1;
            if (kind != kSpace) {
                if (kind == kWide) {
                    const Character wide = character_at(text, at);
                    kind = kind_of_wide(wide.code, splitting);
                    bytes = wide.bytes;
                } else if (may_be_replaced(text, at)) {
                    has_escape = true;
                }
                if (kind == kApostrophe && is_possessive(text, at)) end_word(at);
                if (kind == kPlain || kind == kApostrophe) continue;
                if (kind == kPoint && !points.stands_alone(at)) continue;
                if (kind == kDash && (at == 0 || !is_digit(text[at - 1]))) continue;
            }
            end_word(at);
            if (kind != kSpace) end_word(at + bytes);
            start = at + bytes;
        }
    }
    if (!text.empty()) end_word(text.size());
    return {words, count};
}

// chrF++ takes one mark off a word, the last before the first: "(hi)" gives "(hi" and ")".
std::span<const std::string_view> Tokenizer::detach_punctuation(
    std::span<const std::string_view> words) {
    if (detached_.size() < 2 * words.size()) detached_.resize(2 * words.size());
    std::string_view* next = detached_.data();
    for (const std::string_view word : words) {
        const size_t cut = is_ascii_punctuation(word.back()) ? word.size() - 1
                                                             : is_ascii_punctuation(word.front());
        *next = {word.data(), cut};
        next += cut > 0;
        *next++ = {word.data() + cut, word.size() - cut};
    }
    return {detached_.data(), next};
}

// Punctuation follows the `PointRule` of a line without padding.
std::string international_spaces(std::string_view text, const Categories& categories) {
    text = strip_right(text);
    std::string spaced;
    spaced.reserve(text.size() + text.size() / 4);
    size_t copied = 0;
    bool follows_non_digit = false;  // one that no earlier match has used up
    for (size_t at = 0, next; at < text.size(); at = next) {
        const auto [code, bytes] = character_at(text, at);
        const Category category = categories[code];
        next = at + bytes;
        const bool is_match = category == Category::kPunctuation && follows_non_digit;
        follows_non_digit = !is_match && category != Category::kNumber;
        if (category == Category::kOther || category == Category::kNumber) continue;
        if (is_match || category == Category::kSymbol ||
            (next < text.size() &&
             categories[character_at(text, next).code] != Category::kNumber)) {
            spaced.append(text, copied, at - copied).append(1, ' ');
            spaced.append(text, at, bytes).append(1, ' ');
            copied = next;
        }
    }
    spaced.append(text, copied);
    return spaced;
}

}  // namespace mtgauge
