// Python's way to the reading, surveying and splitting of text.
#include <algorithm>

#include "bindings.hpp"
#include "links.hpp"
#include "resegment.hpp"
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

bool may_be_decomposed(PyObject* text) {
    if (PyUnicode_KIND(text) != PyUnicode_2BYTE_KIND) {
        return PyUnicode_KIND(text) == PyUnicode_4BYTE_KIND;
    }
    const std::span<const Py_UCS2> codes(PyUnicode_2BYTE_DATA(text), PyUnicode_GET_LENGTH(text));
    return !std::ranges::all_of(codes, is_always_composed);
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

nb::object string_of(std::string_view text) {
    const auto size = static_cast<Py_ssize_t>(text.size());
    return checked(PyUnicode_DecodeUTF8(text.data(), size, "surrogatepass"));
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

nb::object sorted_lines(nb::handle files, nb::handle prefix) {
    Texts texts;
    std::string found;
    for (const nb::handle file : files) {
        const auto bytes = nb::cast<nb::bytes>(file);
        found += lines_beginning({bytes.c_str(), bytes.size()}, texts.view(prefix));
    }
    return checked(PyUnicode_DecodeLatin1(found.data(), std::ssize(found), nullptr));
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
        .value("CHRF_WORDS", Splitting::kChrfWords);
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
    module.def("survey", &survey);
    module.def("split_lines", &split_lines);
    module.def("tokenize", &tokenize);
    module.def("sorted_lines", &sorted_lines);
    module.def("cut_points", &cuts);
}

}  // namespace mtgauge::bindings
