// The tokenisers. Each gives the tokens of its sacreBLEU namesake.
#pragma once

#include <cstdint>
#include <forward_list>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mtgauge {

enum class Splitting {
    kSpaces,       // "none"
    kMteval,       // "13a"
    kChinese,      // "zh"
    kCharacters,   // "char"
    kChrfWords,    // the words of chrF++
    kTercom,       // TER's `normalized`
    kTercomAsian,  // the same with `asian_support`
};

// Tokens as views of `line`, which is the text after any replacements.
struct Tokens {
    std::string_view line;
    std::span<const std::string_view> words;
};

class Tokenizer {
  public:
    explicit Tokenizer(Splitting splitting);

    // The list of words lasts until the next call, the text that they view until clear().
    Tokens split(std::string_view text);
    void clear() { rewritten_.clear(); }

  private:
    std::string_view unescape(std::string_view text);
    std::span<const std::string_view> scan(std::string_view text, bool& has_escape);
    std::span<const std::string_view> detach_punctuation(std::span<const std::string_view> words);

    Splitting splitting_;
    std::vector<std::string_view> words_, detached_;  // they only grow, so their ends are unused
    std::forward_list<std::string> rewritten_;
};

// The general categories of Unicode that "intl" tells apart.
enum class Category : uint8_t { kUnknown, kOther, kNumber, kPunctuation, kSymbol };

// The category of each code point. Those that are not `known` yet are looked up, and entered there.
struct Categories {
    std::span<Category> known;
    std::function<Category(char32_t)> look_up;

    Category operator[](char32_t code) const {
        if (known[code] == Category::kUnknown) known[code] = look_up(code);
        return known[code];
    }
};

// "intl", mteval-v14's tokeniser: the text with spaces around symbols, and around punctuation
// unless it stands between digits.
std::string international_spaces(std::string_view text, const Categories& categories);

}  // namespace mtgauge
