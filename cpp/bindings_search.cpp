// Python's way to the line search of tuning, and to the decoder.
#include <algorithm>

#include "bindings.hpp"
#include "decoder.hpp"
#include "envelope.hpp"

namespace mtgauge::bindings {
namespace {

template <typename T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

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
    if (length < 0 || length > kMostSourceWords ||
        settings.language_models.size() > kMostLanguageModels) {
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

void add_search(nb::module_& module) {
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

}  // namespace mtgauge::bindings
