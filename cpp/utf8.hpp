// Reading the UTF-8 that Python hands us, which is always well formed.
#pragma once

#include <cstddef>
#include <string_view>

namespace mtgauge {

struct Character {
    char32_t code;
    size_t bytes;
};

constexpr size_t bytes_of(unsigned char lead) {
    return lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
}

inline Character character_at(std::string_view text, size_t at) {
    const auto lead = static_cast<unsigned char>(text[at]);
    if (lead < 0x80) return {lead, 1};
    const size_t bytes = bytes_of(lead);
    char32_t code = lead & (0x7F >> bytes);
    for (size_t i = 1; i < bytes; ++i) code = (code << 6) | (text[at + i] & 0x3F);
    return {code, bytes};
}

constexpr bool is_continuation(unsigned char byte) { return (byte & 0xC0) == 0x80; }

// The 29 code points at which Python's str.split() splits.
constexpr bool is_space(char32_t code) {
    if (code < 0x80) return (code >= 0x09 && code <= 0x0D) || (code >= 0x1C && code <= 0x20);
    return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
           code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

inline std::string_view strip_left(std::string_view text) {
    while (!text.empty()) {
        const Character first = character_at(text, 0);
        if (!is_space(first.code)) break;
        text.remove_prefix(first.bytes);
    }
    return text;
}

// Safe on any bytes, as a file may change after it was checked.
inline std::string_view strip_right(std::string_view text) {
    while (!text.empty()) {
        size_t last = text.size() - 1;
        while (last > 0 && is_continuation(text[last])) --last;
        const bool is_whole = last + bytes_of(text[last]) == text.size();
        if (!is_whole || !is_space(character_at(text, last).code)) break;
        text = text.substr(0, last);
    }
    return text;
}

}  // namespace mtgauge
