// Turns the texts of one segment into small numbers, equal where the words or characters are.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "numbering.hpp"
#include "tokenizer.hpp"
#include "utf8.hpp"

namespace mtgauge {

using Symbol = uint32_t;
using Symbols = std::vector<Symbol>;
using SymbolView = std::span<const Symbol>;

inline uint64_t eight_bytes(const char* at) {
    uint64_t bytes;
    std::memcpy(&bytes, at, 8);
    return bytes;
}

// Up to 16 bytes of UTF-8, filled up with 0xFF, which UTF-8 never has.
struct ShortWord {
    uint64_t head, tail;

    bool operator==(const ShortWord& other) const {
        return ((head ^ other.head) | (tail ^ other.tail)) == 0;
    }
};

inline uint64_t hash_of(const ShortWord& word) { return word.head ^ scramble(word.tail) >> 7; }

struct LongWord {
    std::string_view text;

    bool operator==(const LongWord&) const = default;
};

inline uint64_t hash_of(const LongWord& word) {
    uint64_t hash = eight_bytes(word.text.data());
    for (size_t end = word.text.size(); end > 8; end -= 8) {
        hash = std::rotl(scramble(hash), 32) ^ eight_bytes(&word.text[end - 8]);
    }
    return hash;
}

class WordEncoder {
  public:
    explicit WordEncoder(Splitting splitting) : tokenizer_(splitting) {}

    // All symbols given out since the last clear() are below this.
    size_t alphabet() const { return numbering_.size(); }

    void clear() {
        numbering_.clear();
        long_words_.clear();
        tokenizer_.clear();
    }

    // Also gives the words, which last until the next call.
    std::span<const std::string_view> encode(std::string_view text, Symbols& symbols) {
        const auto [line, words] = tokenizer_.split(text);
        if (padded_.size() < line.size() + 16) padded_.resize(2 * line.size() + 16);
        line.copy(padded_.data(), line.size());
        symbols.resize(words.size());
        Symbol* next = symbols.data();
        for (const std::string_view word : words) {
            *next++ = numbering_.number(key_of(word, &padded_[word.data() - line.data()]));
        }
        return words;
    }

  private:
    // `copy` is the word in a place where 16 bytes can be read, so that its length needs no branch.
    ShortWord key_of(std::string_view word, const char* copy) {
        constexpr uint64_t kNoText = 0xFEFEFEFEFEFEFEFE;
        if (word.size() > 16) return {long_words_.number({word}), kNoText};
        static constexpr auto kFilling = [] {
            std::array<char, 32> bytes{};
            std::fill(bytes.begin() + 16, bytes.end(), '\xFF');
            return bytes;
        }();
        const char* const filling = &kFilling[16 - word.size()];
        return {eight_bytes(copy) | eight_bytes(filling),
                eight_bytes(copy + 8) | eight_bytes(filling + 8)};
    }

    Tokenizer tokenizer_;
    Numbering<ShortWord> numbering_;
    Numbering<LongWord> long_words_;
    std::vector<char> padded_;
};

// ASCII stands for itself; other characters are numbered from 128.
class CharacterEncoder {
  public:
    explicit CharacterEncoder(bool keep_spaces) : keep_spaces_(keep_spaces) {
        for (char32_t code = 0; code < 128; ++code) kept_[code] = keep_spaces || !is_space(code);
    }

    size_t alphabet() const { return 128 + numbering_.size(); }
    void clear() { numbering_.clear(); }

    void encode(std::string_view text, Symbols& symbols) {
        symbols.resize(text.size());
        Symbol* next = symbols.data();
        const auto add_ascii = [&](Symbol code) {
            *next = code;
            next += kept_[code];
        };
        size_t at = 0;
        while (at < text.size()) {
            if (at + 8 <= text.size() && (eight_bytes(&text[at]) & 0x8080808080808080) == 0) {
                for (int i = 0; i < 8; ++i) add_ascii(static_cast<uint8_t>(text[at++]));
                continue;
            }
            const auto [code, bytes] = character_at(text, at);
            at += bytes;
            if (code < 128) {
                add_ascii(code);
            } else if (keep_spaces_ || !is_space(code)) {
                *next++ = 128 + numbering_.number(code);
            }
        }
        symbols.resize(next - symbols.data());
    }

  private:
    bool keep_spaces_;
    bool kept_[128];
    Numbering<uint64_t> numbering_;
};

}  // namespace mtgauge
