// Python's way to the reading, surveying and splitting of text.
#include <algorithm>

#include "bindings.hpp"
#include "links.hpp"
#include "resegment.hpp"
#include "script_blocks.hpp"
#include "tokenizer.hpp"
#include "utf8.hpp"

namespace mtgauge::bindings {
namespace {

// The positions of the entries of a column that need a closer look. Python takes a fifth of BLEU's
// time to find them.
struct Survey {
    nb::list missing, not_text, blank, maybe_decomposed;
    size_t longest = 0;
};

// Characters that are in NFC among their own kind: Latin, Cyrillic, punctuation and common CJK.
// Without a branch, so that the compiler checks many at once.
constexpr bool is_always_composed(uint16_t code) {
    const auto within = [code](uint16_t first, uint16_t last) -> int {
        return static_cast<uint16_t>(code - first) <= static_cast<uint16_t>(last - first);
    };
    return within(0, 0x2FF) | within(0x400, 0x482) | within(0x2002, 0x20CF) |
           within(0x3000, 0x3029) | within(0x3041, 0x3096) | within(0x30A0, 0x30FF) |
           within(0x4E00, 0x9FFF) | within(0xAC00, 0xD7A3) | within(0xFF00, 0xFFEF);
}

bool may_be_decomposed(PyObject* text) {
    if (PyUnicode_KIND(text) != PyUnicode_2BYTE_KIND) {
        return PyUnicode_KIND(text) == PyUnicode_4BYTE_KIND;
    }
    const std::span<const Py_UCS2> codes(PyUnicode_2BYTE_DATA(text), PyUnicode_GET_LENGTH(text));
    uint16_t is_doubtful = 0;
    for (const Py_UCS2 code : codes) is_doubtful |= !is_always_composed(code);
    return is_doubtful;
}

Survey survey(nb::handle column) {
    Survey found;
    size_t position = 0;
    for (const nb::handle entry : nb::tuple(column)) {
        if (PyObject* text = entry.ptr(); PyUnicode_Check(text)) {
            const Py_ssize_t length = PyUnicode_GET_LENGTH(text);
            Py_ssize_t at = 0;
            while (at < length && is_space(PyUnicode_READ_CHAR(text, at))) ++at;
            if (at == length) found.blank.append(position);
            if (may_be_decomposed(text)) found.maybe_decomposed.append(position);
            found.longest = std::max(found.longest, static_cast<size_t>(length));
        } else {
            (entry.is_none() ? found.missing : found.not_text).append(position);
        }
        ++position;
    }
    return found;
}

// Tells `found(script)` of each character of a string that is in a block, until it returns true.
template <typename Found>
bool find_in_blocks(const ScriptBlocks& blocks, nb::handle text, Found found) {
    const auto search = [&](const auto* codes) {
        return std::any_of(codes, codes + PyUnicode_GET_LENGTH(text.ptr()), [&](uint32_t code) {
            const auto script = blocks.script_of(code);
            return script && found(*script);
        });
    };
    // Python keeps Latin-1 in single bytes, so most texts need no look at all.
    if (!PyUnicode_Check(text.ptr())) return false;
    const int kind = PyUnicode_KIND(text.ptr());
    return kind == PyUnicode_2BYTE_KIND   ? search(PyUnicode_2BYTE_DATA(text.ptr()))
           : kind == PyUnicode_4BYTE_KIND ? search(PyUnicode_4BYTE_DATA(text.ptr()))
                                          : false;
}

std::vector<size_t> count_by_script(const ScriptBlocks& blocks, nb::handle texts) {
    std::vector<size_t> counts(blocks.scripts());
    for (const nb::handle text : texts) {
        find_in_blocks(blocks, text, [&](uint32_t script) {
            ++counts[script];
            return false;
        });
    }
    return counts;
}

nb::list texts_in_blocks(const ScriptBlocks& blocks, nb::handle column) {
    nb::list positions;
    size_t position = 0;
    for (const nb::handle text : column) {
        if (find_in_blocks(blocks, text, [](uint32_t) { return true; })) positions.append(position);
        ++position;
    }
    return positions;
}

nb::object string_of(std::string_view text) {
    const auto size = static_cast<Py_ssize_t>(text.size());
    return or_throw(PyUnicode_DecodeUTF8(text.data(), size, "surrogatepass"));
}

// In Python this step would hold the GIL for as long as chrF runs, and leave a second core idle.
nb::list split_lines(nb::bytes data, char newline, size_t first, size_t last) {
    nb::list lines;
    std::string_view rest(data.c_str(), data.size());
    for (size_t number = 0; number < last; ++number) {
        const std::string_view line = rest.substr(0, rest.find(newline));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (number >= first) lines.append(string_of(strip_right(line)));
    }
    return lines;
}

nb::list tokenize(nb::handle line, Splitting splitting) {
    Texts texts;
    Tokenizer tokenizer(splitting);
    nb::list words;
    for (const std::string_view word : tokenizer.split(texts.view(line)).words) {
        words.append(string_of(word));
    }
    return words;
}

// The column with `change(text)` for each text.
template <typename Change>
nb::list map_texts(nb::handle column, Change change) {
    Texts texts;
    nb::list result;
    for (const auto& text : texts.column(column)) {
        result.append(text ? string_of(change(*text)) : nb::none());
    }
    return result;
}

nb::list join_tokens(nb::handle column, Splitting splitting) {
    Tokenizer tokenizer(splitting);
    std::string joined;
    return map_texts(column, [&](std::string_view text) {
        tokenizer.clear();
        const auto [line, words] = tokenizer.split(text);
        joined.resize(line.size() + words.size());
        char* next = joined.data();
        for (const std::string_view word : words) {
            next = std::ranges::copy(word, next).out;
            *next++ = ' ';
        }
        return std::string_view(joined.data(), next - !words.empty());
    });
}

// What `look_up` answers is kept for the life of the process, under the GIL.
nb::list space_international(nb::handle column, nb::callable look_up) {
    static std::vector<Category> known(0x110000, Category::kUnknown);
    const Categories categories{known, [&](char32_t code) {
                                    return nb::cast<Category>(look_up(static_cast<uint32_t>(code)));
                                }};
    return map_texts(column,
                     [&](std::string_view text) { return international_spaces(text, categories); });
}

nb::object sorted_lines(nb::handle files, nb::handle prefix) {
    Texts texts;
    std::string found;
    for (const nb::handle file : files) {
        const auto bytes = nb::cast<nb::bytes>(file);
        found += lines_beginning({bytes.c_str(), bytes.size()}, texts.view(prefix));
    }
    return or_throw(PyUnicode_DecodeLatin1(found.data(), std::ssize(found), nullptr));
}

std::vector<int> cuts(nb::handle output, nb::handle segments,
                      nb::ndarray<const uint32_t, nb::ndim<1>, nb::c_contig> table) {
    Texts texts;
    const Column column = texts.column(segments);
    const std::string_view text = texts.view(output);
    return without_gil(
        [&](auto& stop) { return cut_points(text, column, {table.data(), table.size()}, stop); });
}

}  // namespace

void add_text(nb::module_& module) {
    nb::enum_<Splitting>(module, "Splitting")
        .value("SPACES", Splitting::kSpaces)
        .value("MTEVAL", Splitting::kMteval)
        .value("CHINESE", Splitting::kChinese)
        .value("CHARACTERS", Splitting::kCharacters)
        .value("CHRF_WORDS", Splitting::kChrfWords)
        .value("TERCOM", Splitting::kTercom)
        .value("TERCOM_ASIAN", Splitting::kTercomAsian);
    nb::enum_<Category>(module, "Category")
        .value("OTHER", Category::kOther)
        .value("NUMBER", Category::kNumber)
        .value("PUNCTUATION", Category::kPunctuation)
        .value("SYMBOL", Category::kSymbol);
    nb::enum_<CharacterKind>(module, "CharacterKind")
        .value("SPACE", CharacterKind::kSpace)
        .value("LINE_BREAK", CharacterKind::kLineBreak)
        .value("LETTER", CharacterKind::kLetter)
        .value("CAPITAL", CharacterKind::kCapital)
        .value("SMALL", CharacterKind::kSmall)
        .value("UNSPACED", CharacterKind::kUnspaced)
        .value("MARK", CharacterKind::kMark)
        .value("STOP", CharacterKind::kStop)
        .value("OPENING", CharacterKind::kOpening)
        .value("CLOSING", CharacterKind::kClosing)
        .value("SYMBOL", CharacterKind::kSymbol);
    nb::class_<Survey>(module, "Survey")
        .def_ro("missing", &Survey::missing)
        .def_ro("not_text", &Survey::not_text)
        .def_ro("blank", &Survey::blank)
        .def_ro("maybe_decomposed", &Survey::maybe_decomposed)
        .def_ro("longest", &Survey::longest);
    nb::class_<ScriptBlocks>(module, "ScriptBlocks")
        .def("__init__",
             [](ScriptBlocks* self, nb::handle blocks) {
                 new (self)
                     ScriptBlocks(structs<ScriptBlock, uint32_t, uint32_t, uint32_t>(blocks));
             })
        .def("count", &count_by_script)
        .def("find", &texts_in_blocks);
    module.def("survey", &survey);
    module.def("split_lines", &split_lines);
    module.def("tokenize", &tokenize);
    module.def("join_tokens", &join_tokens);
    module.def("space_international", &space_international);
    module.def("sorted_lines", &sorted_lines);
    module.def("cut_points", &cuts);
}

}  // namespace mtgauge::bindings
