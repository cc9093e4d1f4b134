// Turns the texts of one segment into small numbers, equal where the words or characters are.
#pragma once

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

// A word with its first eight bytes as a number: for most words that decides equality.
struct Word {
    std::string_view text;
    uint64_t head = 0;

    bool operator==(const Word& other) const {
        return head == other.head && text.size() == other.text.size() &&
               (text.size() <= 8 || text == other.text);
    }
};

inline uint64_t eight_bytes(const char* at) {
    uint64_t bytes;
    std::memcpy(&bytes, at, 8);
    return bytes;
}

inline Word word_in(std::string_view line, std::string_view text) {
    const size_t size = text.size() < 8 ? text.size() : 8;
    const bool can_overread = line.data() + line.size() - text.data() >= 8;
    if (std::endian::native == std::endian::little && can_overread) {
        return {text, eight_bytes(text.data()) & (~uint64_t{0} >> (64 - 8 * size))};
    }
    uint64_t head = 0;
    for (size_t i = 0; i < size; ++i) head |= uint64_t{static_cast<uint8_t>(text[i])} << (8 * i);
    return {text, head};
}

inline uint64_t hash_of(const Word& word) {
    uint64_t hash = word.head;
    for (size_t end = word.text.size(); end > 8; end -= 8) {
        hash = std::rotl(scramble(hash), 32) ^ eight_bytes(word.text.data() + end - 8);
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
        tokenizer_.clear();
    }

    // Also gives the words, which last until the next call.
    std::span<const std::string_view> encode(std::string_view text, Symbols& symbols) {
        const Tokens tokens = tokenizer_.split(text);
        symbols.resize(tokens.words.size());
        for (size_t i = 0; i < tokens.words.size(); ++i) {
            symbols[i] = numbering_.number(word_in(tokens.line, tokens.words[i]));
        }
        return tokens.words;
    }

  private:
    Tokenizer tokenizer_;
    Numbering<Word> numbering_;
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
