#include "tokenizer.hpp"

#include <algorithm>
#include <utility>

#include "utf8.hpp"

namespace mtgauge {
namespace {

// What a byte does to the token that it stands in.
enum Kind : uint8_t { kPlain, kSpace, kAlone, kPoint, kDash, kWide };

constexpr std::string_view kMtevalSymbols = "!\"#$%&()*+/:;<=>?@[\\]^_`{|}~";

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

constexpr bool is_ascii_punctuation(char byte) {
    return (byte >= '!' && byte <= '/') || (byte >= ':' && byte <= '@') ||
           (byte >= '[' && byte <= '`') || (byte >= '{' && byte <= '~');
}

// sacreBLEU means the first range to be Extension B (U+20000 to U+2A6D6), but its escapes are a
// digit too long. So curly quotes and the euro sign count as Chinese, and Extension B does not.
bool is_chinese(char32_t code) {
    constexpr std::pair<char32_t, char32_t> kRanges[] = {
        {0x2001, 0x2A6D}, {0x4E00, 0x9FBB}, {0xFF00, 0xFFEF}, {0x2FF0, 0x303F}, {0x2E80, 0x2FDF},
        {0x3100, 0x312F}, {0x31A0, 0x31EF}, {0x3200, 0x4DB5}, {0xF900, 0xFA2D}, {0xFA30, 0xFA6A},
        {0xFA70, 0xFAD9}, {0xFE10, 0xFE1F}, {0xFE30, 0xFE4F}};
    return std::ranges::any_of(
        kRanges, [code](auto range) { return code >= range.first && code <= range.second; });
}

Kind kind_of(unsigned char byte, Splitting splitting) {
    if (byte >= 0x80) return is_continuation(byte) ? kPlain : kWide;
    if (is_space(byte)) return kSpace;
    if (splitting == Splitting::kCharacters) return kAlone;
    if (splitting != Splitting::kMteval && splitting != Splitting::kChinese) return kPlain;
    if (byte == '.' || byte == ',') return kPoint;
    if (byte == '-') return kDash;
    return kMtevalSymbols.find(static_cast<char>(byte)) == std::string_view::npos ? kPlain : kAlone;
}

Kind kind_of_wide(char32_t code, Splitting splitting) {
    if (is_space(code)) return kSpace;
    if (splitting == Splitting::kCharacters) return kAlone;
    return splitting == Splitting::kChinese && is_chinese(code) ? kAlone : kPlain;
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

Tokenizer::Tokenizer(Splitting splitting) : splitting_(splitting) {
    for (int byte = 0; byte < 256; ++byte) {
        kinds_[byte] = kind_of(static_cast<unsigned char>(byte), splitting);
    }
}

Tokens Tokenizer::split(std::string_view text) {
    if (splitting_ == Splitting::kMteval) text = unescape(strip_right(text));
    if (splitting_ == Splitting::kChinese) text = strip_left(strip_right(text));
    scan(text);
    if (splitting_ == Splitting::kChrfWords) detach_punctuation();
    return {text, words_};
}

// The replacements of 13a. They apply in sequence, so "&amp;lt;" gives "<".
std::string_view Tokenizer::unescape(std::string_view text) {
    const auto lacks = [text](char byte) { return text.find(byte) == std::string_view::npos; };
    if (lacks('&') && lacks('<') && lacks('\n')) return text;
    constexpr std::pair<std::string_view, std::string_view> kReplacements[] = {
        {"<skipped>", ""}, {"-\n", ""},   {"&quot;", "\""},
        {"&amp;", "&"},    {"&lt;", "<"}, {"&gt;", ">"}};
    std::string& line = rewritten_.emplace_front(text);
    for (const auto& [old, by] : kReplacements) line = replace_all(line, old, by);
    return line;
}

// The positions of all bytes that may end a token, found without a branch to mispredict.
std::span<const uint32_t> Tokenizer::find_stops(std::string_view text) {
    if (stops_.size() < text.size()) stops_.resize(text.size());
    uint32_t* const stops = stops_.data();
    size_t count = 0;
    for (size_t at = 0; at < text.size(); ++at) {
        stops[count] = static_cast<uint32_t>(at);
        count += kinds_[static_cast<unsigned char>(text[at])] != kPlain;
    }
    return {stops, count};
}

void Tokenizer::scan(std::string_view text) {
    words_.clear();
    PointRule points(text, splitting_ == Splitting::kMteval);
    size_t start = 0;
    for (const size_t at : find_stops(text)) {
        uint8_t kind = kinds_[static_cast<unsigned char>(text[at])];
        size_t bytes = 1;
        if (kind == kPoint) {
            if (!points.stands_alone(at)) continue;
        } else if (kind == kDash) {
            if (at == 0 || !is_digit(text[at - 1])) continue;
        } else if (kind == kWide) {
            const Character wide = character_at(text, at);
            kind = kind_of_wide(wide.code, splitting_);
            if (kind == kPlain) continue;
            bytes = wide.bytes;
        }
        if (at > start) words_.emplace_back(text.data() + start, at - start);
        if (kind != kSpace) words_.emplace_back(text.data() + at, bytes);
        start = at + bytes;
    }
    if (start < text.size()) words_.push_back(text.substr(start));
}

// chrF++ takes one mark off a word, the last before the first: "(hi)" gives "(hi" and ")".
void Tokenizer::detach_punctuation() {
    spare_words_.swap(words_);
    words_.clear();
    for (const std::string_view word : spare_words_) {
        size_t cut = is_ascii_punctuation(word.front()) ? 1 : 0;
        if (is_ascii_punctuation(word.back())) cut = word.size() - 1;
        if (cut > 0) words_.emplace_back(word.data(), cut);
        words_.emplace_back(word.data() + cut, word.size() - cut);
    }
}

}  // namespace mtgauge
