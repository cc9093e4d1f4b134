// The only file that knows Python. src/mtgauge/_core.pyi documents what it exports.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <memory>

#include "batch.hpp"
#include "bleu.hpp"
#include "character.hpp"
#include "chrf.hpp"
#include "decoder.hpp"
#include "eed.hpp"
#include "envelope.hpp"
#include "lattice.hpp"
#include "levenshtein.hpp"
#include "links.hpp"
#include "meteor.hpp"
#include "shared_ngrams.hpp"
#include "ter.hpp"
#include "terp.hpp"
#include "tokenizer.hpp"
#include "utf8.hpp"

namespace nb = nanobind;
using namespace mtgauge;

namespace {

using Matrix = nb::ndarray<nb::numpy, double, nb::ndim<2>>;

nb::object checked(PyObject* result) {
    if (result == nullptr) throw nb::python_error();
    return nb::steal(result);
}

// Views the UTF-8 of Python's strings, and keeps them alive while the GIL is released.
class Texts {
  public:
    std::string_view view(nb::handle text) {
        Py_ssize_t size;
        if (const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), &size)) {
            return {bytes, static_cast<size_t>(size)};
        }
        // Either a lone surrogate, which is a character like any other to us, or not a string.
        PyErr_Clear();
        owners_.push_back(checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogatepass")));
        const auto bytes = nb::borrow<nb::bytes>(owners_.back());
        return {bytes.c_str(), bytes.size()};
    }

    Column column(nb::handle sequence) {
        const nb::tuple texts(sequence);
        owners_.push_back(texts);
        if (owners_.size() == 1) segments_ = texts.size();
        if (texts.size() != segments_) throw nb::value_error("the columns differ in length");
        Column column;
        column.reserve(segments_);
        for (const nb::handle text : texts) {
            text.is_none() ? column.emplace_back() : column.emplace_back(view(text));
        }
        return column;
    }

  private:
    std::vector<nb::object> owners_;
    size_t segments_ = 0;
};

// Runs `work(interrupt)` while other Python threads go on.
template <typename Work>
auto without_gil(Work work) {
    Interrupt interrupt([] {
        const nb::gil_scoped_acquire gil;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    const nb::gil_scoped_release no_gil;
    return work(interrupt);
}

// A new array, filled by `kernel(rows, interrupt)`.
template <typename Kernel>
Matrix statistics(size_t segments, size_t width, Kernel kernel) {
    auto values = std::make_unique<double[]>(segments * width);
    without_gil([&](Interrupt& interrupt) { kernel(Rows{values.get(), width}, interrupt); });
    const nb::capsule owner(values.get(),
                            [](void* data) noexcept { delete[] static_cast<double*>(data); });
    return Matrix(values.release(), {segments, width}, owner);
}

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

Matrix bleu(nb::handle hypotheses, nb::handle references, Splitting splitting, size_t order) {
    Texts texts;
    const Column outputs = texts.column(hypotheses);
    std::vector<Column> columns;
    for (const nb::handle reference : references) columns.push_back(texts.column(reference));
    return statistics(outputs.size(), 2 + 2 * order, [&](Rows rows, Interrupt& interrupt) {
        bleu_statistics(outputs, columns, splitting, order, rows, interrupt);
    });
}

Matrix chrf(nb::handle hypotheses, nb::handle reference, size_t char_order, size_t word_order,
            bool whitespace) {
    Texts texts;
    const Column outputs = texts.column(hypotheses), column = texts.column(reference);
    const size_t width = 3 * (char_order + word_order);
    return statistics(outputs.size(), width, [&](Rows rows, Interrupt& interrupt) {
        chrf_statistics(outputs, column, {char_order, word_order, whitespace}, rows, interrupt);
    });
}

Matrix ter(nb::handle hypotheses, nb::handle reference) {
    Texts texts;
    const Column outputs = texts.column(hypotheses), column = texts.column(reference);
    return statistics(outputs.size(), 2, [&](Rows rows, Interrupt& interrupt) {
        ter_statistics(outputs, column, rows, interrupt);
    });
}

auto ter_edits(nb::handle hypothesis, nb::handle reference) {
    Texts texts;
    const std::string_view output = texts.view(hypothesis), goal = texts.view(reference);
    const EditScript script =
        without_gil([&](Interrupt& interrupt) { return ter_script(output, goal, interrupt); });
    std::vector<std::tuple<int, int, int>> shifts;
    for (const auto& [start, length, destination] : script.shifts) {
        shifts.emplace_back(start, length, destination);
    }
    return std::tuple(shifts, script.steps);
}

// A new array, filled by `kernel(hypotheses, references, rows, interrupt)`.
template <typename Kernel>
Matrix against(nb::handle hypotheses, nb::handle reference, size_t width, Kernel kernel) {
    Texts texts;
    const Column outputs = texts.column(hypotheses), column = texts.column(reference);
    return statistics(outputs.size(), width, [&](Rows rows, Interrupt& interrupt) {
        kernel(outputs, column, rows, interrupt);
    });
}

// Plain structs from a sequence of tuples of their fields.
template <typename Struct, typename... Fields>
std::vector<Struct> structs(nb::handle tuples) {
    std::vector<Struct> result;
    for (const nb::handle fields : tuples) {
        result.push_back(std::apply([](Fields... values) { return Struct{values...}; },
                                    nb::cast<std::tuple<Fields...>>(fields)));
    }
    return result;
}

Matrix levenshtein(nb::handle hypotheses, nb::handle reference,
                   std::optional<Splitting> splitting) {
    return against(hypotheses, reference, 4,
                   [&](auto& outputs, auto& goals, Rows rows, auto& stop) {
                       levenshtein_statistics(outputs, goals, splitting, rows, stop);
                   });
}

std::string levenshtein_edits(const Symbols& hypothesis, const Symbols& reference) {
    return without_gil([&](auto& stop) { return levenshtein_steps(hypothesis, reference, stop); });
}

Matrix character(nb::handle hypotheses, nb::handle reference, double budget) {
    return against(hypotheses, reference, 1,
                   [&](auto& outputs, auto& goals, Rows rows, auto& stop) {
                       character_statistics(outputs, goals, budget, rows, stop);
                   });
}

Matrix eed(nb::handle hypotheses, nb::handle reference) {
    return against(hypotheses, reference, 1, eed_statistics);
}

Matrix terp(nb::handle hypotheses, nb::handle reference, nb::handle hints_by_segment,
            double insertion, double deletion, double substitution, double shift) {
    std::vector<TerpHints> hints;
    for (const nb::handle pair : hints_by_segment) {
        hints.push_back({structs<Substitute, int, int, int, int, double>(nb::object(pair[0])),
                         nb::cast<std::vector<bool>>(pair[1])});
    }
    const EditCosts costs{insertion, deletion, substitution, shift};
    return against(hypotheses, reference, 1,
                   [&](auto& outputs, auto& goals, Rows rows, auto& stop) {
                       terp_statistics(outputs, goals, hints, costs, rows, stop);
                   });
}

nb::list tuples_of(const LinksBySegment& by_segment) {
    nb::list result;
    for (const std::vector<Link>& links : by_segment) {
        nb::list tuples;
        for (const auto& [goal, goal_length, output, output_length, stage] : links) {
            tuples.append(nb::make_tuple(goal, goal_length, output, output_length, stage));
        }
        result.append(tuples);
    }
    return result;
}

nb::list links(nb::handle hypotheses, nb::handle reference, nb::dict keys_by_word, int stage) {
    Texts texts, entries;
    const Column outputs = texts.column(hypotheses), goals = texts.column(reference);
    const Column words = entries.column(keys_by_word.keys()),
                 keys = entries.column(keys_by_word.values());
    return tuples_of(without_gil(
        [&](auto& stop) { return word_links(outputs, goals, words, keys, stage, stop); }));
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

nb::list meteor(nb::handle hypotheses, nb::handle reference, nb::handle links_by_segment) {
    Texts texts;
    const Column outputs = texts.column(hypotheses), goals = texts.column(reference);
    LinksBySegment inexact;
    for (const nb::handle tuples : links_by_segment) {
        inexact.push_back(structs<Link, int, int, int, int, int>(tuples));
    }
    return tuples_of(
        without_gil([&](auto& stop) { return meteor_alignments(outputs, goals, inexact, stop); }));
}

auto lattice_paths(nb::handle hypotheses, nb::handle references) {
    const Lattice outputs = structs<Arc, int, int, int, int>(hypotheses);
    const Lattice goals = structs<Arc, int, int, int, int>(references);
    const PathPair paths =
        without_gil([&](auto& stop) { return closest_paths(outputs, goals, stop); });
    return std::tuple(paths.edits, paths.hypothesis, paths.reference);
}

template <typename T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

// An array that takes over the values.
template <typename T>
auto array_of(std::vector<T>&& values) {
    auto* owned = new std::vector<T>(std::move(values));
    const nb::capsule owner(owned,
                            [](void* data) noexcept { delete static_cast<std::vector<T>*>(data); });
    return nb::ndarray<nb::numpy, T>(owned->data(), {owned->size()}, owner).cast();
}

auto all_shared_ngrams(nb::handle all_texts, size_t hypotheses, size_t references,
                       std::optional<Splitting> splitting, bool whitespace, size_t orders) {
    Texts texts;
    const Column column = texts.column(all_texts);
    const bool is_symmetric = hypotheses == column.size() && references == column.size();
    if (!is_symmetric && hypotheses + references != column.size()) {
        throw nb::value_error("the counts do not fit the texts");
    }
    std::vector<int32_t> matches(orders * hypotheses * references);
    auto lengths = without_gil([&](auto& stop) {
        const NgramKind kind{splitting, whitespace, orders};
        return shared_ngrams(column, hypotheses, references, kind, matches.data(), stop);
    });
    return std::tuple(array_of(std::move(matches)), array_of(std::move(lengths)));
}

auto envelopes(Vector<double> intercepts, Vector<double> slopes, Vector<int64_t> all_bounds) {
    const std::span bounds(all_bounds.data(), all_bounds.size());
    if (bounds.empty() || bounds[0] != 0 || slopes.size() != intercepts.size() ||
        bounds.back() != std::ssize(slopes) ||
        std::ranges::adjacent_find(bounds, std::greater_equal()) != bounds.end()) {
        throw nb::value_error("the bounds do not fit the lines");
    }
    Envelopes found = without_gil([&](auto&) {
        return upper_envelopes({intercepts.data(), slopes.size()}, {slopes.data(), slopes.size()},
                               bounds);
    });
    return std::tuple(array_of(std::move(found.first)), array_of(std::move(found.steps)),
                      array_of(std::move(found.losers)), array_of(std::move(found.winners)));
}

double phrase_score(const LanguageModel& model, const Words& words) {
    LanguageModel::State state = LanguageModel::kNoContext;
    double score = 0;
    for (const std::string& word : words) score += model.advance(state, model.token(word));
    return score;
}

auto best_derivations(int length, nb::handle option_tuples, nb::handle setting_tuple) {
    const auto options =
        structs<PhraseOption, int, int, Words, double, double, std::array<double, 6>>(
            option_tuples);
    const auto settings =
        structs<SearchSettings, std::vector<const LanguageModel*>, ContextFeatures, int, bool,
                size_t, double, size_t, bool>(nb::make_tuple(setting_tuple))[0];
    if (length > kMostSourceWords || settings.language_models.size() > kMostLanguageModels) {
        throw nb::value_error("too many words or language models");
    }
    std::vector<std::tuple<std::vector<int>, ContextFeatures>> result;
    for (auto& [path, features] :
         without_gil([&](auto& stop) { return decode(length, options, settings, stop); })) {
        result.emplace_back(std::move(path), features);
    }
    return result;
}

}  // namespace

NB_MODULE(_core, module) {
    nb::enum_<Splitting>(module, "Splitting")
        .value("SPACES", Splitting::kSpaces)
        .value("MTEVAL", Splitting::kMteval)
        .value("CHINESE", Splitting::kChinese)
        .value("CHARACTERS", Splitting::kCharacters)
        .value("CHRF_WORDS", Splitting::kChrfWords);
    nb::class_<Survey>(module, "Survey")
        .def_ro("missing", &Survey::missing)
        .def_ro("not_text", &Survey::not_text)
        .def_ro("blank", &Survey::blank)
        .def_ro("maybe_decomposed", &Survey::maybe_decomposed)
        .def_ro("longest", &Survey::longest);
    module.def("survey", &survey);
    module.def("split_lines", &split_lines);
    module.def("tokenize", &tokenize);
    module.def("bleu", &bleu);
    module.def("chrf", &chrf);
    module.def("ter", &ter);
    module.def("ter_edits", &ter_edits);
    module.def("levenshtein", &levenshtein, nb::arg(), nb::arg(), nb::arg().none());
    module.def("levenshtein_edits", &levenshtein_edits);
    module.def("character", &character);
    module.def("eed", &eed);
    module.def("terp", &terp);
    module.def("word_links", &links);
    module.def("sorted_lines", &sorted_lines);
    module.def("meteor", &meteor);
    module.def("closest_paths", &lattice_paths);
    module.def("shared_ngrams", &all_shared_ngrams, nb::arg(), nb::arg(), nb::arg(),
               nb::arg().none(), nb::arg(), nb::arg());
    module.def("upper_envelopes", &envelopes);
    nb::class_<LanguageModel>(module, "LanguageModel")
        .def("__init__",
             [](LanguageModel* self, nb::handle ngrams) {
                 new (self)
                     LanguageModel(structs<LanguageModel::Ngram, Words, double, double>(ngrams));
             })
        .def("phrase_score", &phrase_score);
    module.def("decode", &best_derivations);
    module.attr("MOST_SOURCE_WORDS") = kMostSourceWords;
    module.attr("MOST_LANGUAGE_MODELS") = kMostLanguageModels;
}
