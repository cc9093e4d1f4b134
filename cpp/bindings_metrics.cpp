// Python's way to the metrics' kernels.
#include <memory>
#include <numeric>

#include "bindings.hpp"
#include "bleu.hpp"
#include "character.hpp"
#include "chrf.hpp"
#include "eed.hpp"
#include "lattice.hpp"
#include "levenshtein.hpp"
#include "links.hpp"
#include "meteor.hpp"
#include "shared_ngrams.hpp"
#include "ter.hpp"
#include "terp.hpp"

namespace mtgauge::bindings {
namespace {

using Matrix = nb::ndarray<nb::numpy, double, nb::ndim<2>>;

// A new array, filled by `kernel(rows, interrupt)`.
template <typename Kernel>
Matrix statistics(size_t segments, size_t width, Kernel kernel) {
    auto values = std::make_unique<double[]>(segments * width);
    without_gil([&](Interrupt& interrupt) { kernel(Rows{values.get(), width}, interrupt); });
    const nb::capsule owner(values.get(),
                            [](void* data) noexcept { delete[] static_cast<double*>(data); });
    return Matrix(values.release(), {segments, width}, owner);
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
    return against(hypotheses, reference, 3 * (char_order + word_order),
                   [&](auto& outputs, auto& goals, Rows rows, auto& stop) {
                       chrf_statistics(outputs, goals, {char_order, word_order, whitespace}, rows,
                                       stop);
                   });
}

using Totals = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;
using Scores = nb::ndarray<nb::numpy, double>;

// A new array of this shape, with `score(n)` in its n-th place.
template <typename Score>
Scores scores_of(std::span<const int64_t> shape, Score score) {
    const std::vector<size_t> sizes(shape.begin(), shape.end());
    const size_t count = std::reduce(sizes.begin(), sizes.end(), size_t{1}, std::multiplies());
    std::unique_ptr<double[]> values(new double[count]);
    {
        constexpr size_t kWorthAnotherThread = 1024;
        std::optional<nb::gil_scoped_release> no_gil;
        if (count >= kWorthAnotherThread) no_gil.emplace();
        for (size_t n = 0; n < count; ++n) values[n] = score(n);
    }
    const nb::capsule owner(values.get(),
                            [](void* data) noexcept { delete[] static_cast<double*>(data); });
    return Scores(values.release(), sizes.size(), sizes.data(), owner);
}

// The `score(row)` of each row along the last axis, which must have this `width`.
template <typename Score>
Scores score_rows(const Totals& totals, size_t width, Score score) {
    if (totals.ndim() == 0 || totals.shape(totals.ndim() - 1) != width) {
        throw nb::value_error("the statistics are not this metric's: their width differs");
    }
    return scores_of({totals.shape_ptr(), totals.ndim() - 1},
                     [&](size_t n) { return score(std::span(totals.data() + n * width, width)); });
}

Scores bleu_scores(const Totals& totals, size_t order, Smoothing smoothing, double value,
                   bool effective_order) {
    return score_rows(totals, 2 + 2 * order, [&](std::span<const double> row) {
        return bleu_score(row, {smoothing, value, effective_order});
    });
}

Scores chrf_scores(const Totals& totals, size_t orders, double beta, bool eps_smoothing) {
    return score_rows(totals, 3 * orders, [&](std::span<const double> row) {
        return chrf_score(orders, beta, eps_smoothing, [row](size_t n) {
            return NgramCounts{row[3 * n], row[3 * n + 1], row[3 * n + 2]};
        });
    });
}

using Counts = nb::ndarray<const double, nb::ndim<3>, nb::device::cpu>;

Scores chrf_pair_scores(const Counts& ngrams, const Counts& reference_ngrams, const Counts& matches,
                        double beta, bool eps_smoothing) {
    const size_t orders = matches.shape(0), rows = matches.shape(1), columns = matches.shape(2);
    const auto has_shape = [orders](const Counts& counts, size_t height, size_t width) {
        return counts.shape(0) == orders && counts.shape(1) == height && counts.shape(2) == width;
    };
    if (!has_shape(ngrams, rows, 1) || !has_shape(reference_ngrams, 1, columns)) {
        throw nb::value_error("the counts do not fit the matches");
    }
    const auto own = ngrams.view(), wanted = reference_ngrams.view(), shared = matches.view();
    return scores_of({matches.shape_ptr() + 1, 2}, [&](size_t pair) {
        const size_t row = pair / columns, column = pair % columns;
        return chrf_score(orders, beta, eps_smoothing, [&](size_t n) {
            const double reference = wanted(n, 0, column);
            return NgramCounts{reference > 0 ? own(n, row, 0) : 0, reference,
                               shared(n, row, column)};
        });
    });
}

Matrix ter(nb::handle hypotheses, nb::handle reference) {
    return against(hypotheses, reference, 2, ter_statistics);
}

auto as_tuples(const EditScript& script) {
    std::vector<std::tuple<int, int, int>> shifts;
    for (const auto& [start, length, destination] : script.shifts) {
        shifts.emplace_back(start, length, destination);
    }
    return std::tuple(shifts, script.steps);
}

auto ter_edits(nb::handle hypothesis, nb::handle reference) {
    Texts texts;
    const std::string_view output = texts.view(hypothesis), goal = texts.view(reference);
    return as_tuples(without_gil([&](auto& stop) { return ter_script(output, goal, stop); }));
}

auto subtitle_edits(nb::handle hypothesis, nb::handle reference) {
    const auto output = structs<TimedToken, uint32_t, bool, int64_t, int64_t>(hypothesis);
    const auto goal = structs<TimedToken, uint32_t, bool, int64_t, int64_t>(reference);
    return as_tuples(without_gil([&](auto& stop) { return subtitle_script(output, goal, stop); }));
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

}  // namespace

void add_metrics(nb::module_& module) {
    nb::enum_<Smoothing>(module, "Smoothing")
        .value("NONE", Smoothing::kNone)
        .value("EXP", Smoothing::kExp)
        .value("FLOOR", Smoothing::kFloor)
        .value("ADD_K", Smoothing::kAddK);
    module.def("bleu", &bleu);
    module.def("bleu_scores", &bleu_scores);
    module.def("chrf", &chrf);
    module.def("chrf_scores", &chrf_scores);
    module.def("chrf_pair_scores", &chrf_pair_scores);
    module.def("ter", &ter);
    module.def("ter_edits", &ter_edits);
    module.def("subtitle_edits", &subtitle_edits);
    module.def("levenshtein", &levenshtein, nb::arg(), nb::arg(), nb::arg().none());
    module.def("levenshtein_edits", &levenshtein_edits);
    module.def("character", &character);
    module.def("eed", &eed);
    module.def("terp", &terp);
    module.def("word_links", &links);
    module.def("meteor", &meteor);
    module.def("closest_paths", &lattice_paths);
    module.def("shared_ngrams", &all_shared_ngrams, nb::arg(), nb::arg(), nb::arg(),
               nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace mtgauge::bindings
