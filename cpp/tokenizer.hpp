// The tokenisers that need no Unicode tables. Each gives the tokens of its sacreBLEU namesake.
#pragma once

#include <cstdint>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mtgauge {

enum class Splitting {
    kSpaces,      // "none"
    kMteval,      // "13a"
    kChinese,     // "zh"
    kCharacters,  // "char"
    kChrfWords,   // the words of chrF++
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
    std::span<const uint32_t> find_stops(std::string_view text);
    void scan(std::string_view text);
    void detach_punctuation();

    Splitting splitting_;
    uint8_t kinds_[256];
    std::vector<uint32_t> stops_;
    std::vector<std::string_view> words_, spare_words_;
    std::forward_list<std::string> rewritten_;
};

}  // namespace mtgauge
