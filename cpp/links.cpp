#include "links.hpp"

#include <algorithm>
#include <iterator>

#include "symbols.hpp"

namespace mtgauge {

LinksBySegment word_links(const Column& hypotheses, const Column& references,
                          const Column& vocabulary, const Column& keys, int stage,
                          Interrupt& interrupt) {
    WordEncoder words(Splitting::kSpaces), key_numbers(Splitting::kSpaces);
    Symbols hypothesis, reference;
    std::vector<Symbols> keys_of(vocabulary.size());
    for (size_t n = 0; n < vocabulary.size(); ++n) {
        words.encode(vocabulary[n].value(), reference);
        key_numbers.encode(keys[n].value(), keys_of.at(reference.at(0)));
    }
    std::vector<std::vector<int>> holders(key_numbers.alphabet());  // in the hypothesis, by key
    std::vector<int> partners;
    LinksBySegment links(hypotheses.size());
    for (size_t segment = 0; segment < hypotheses.size(); ++segment) {
        words.encode(hypotheses[segment].value(), hypothesis);
        words.encode(references[segment].value(), reference);
        for (int i = 0; i < std::ssize(hypothesis); ++i) {
            for (const Symbol key : keys_of.at(hypothesis[i])) holders[key].push_back(i);
        }
        for (int j = 0; j < std::ssize(reference); ++j) {
            partners.clear();
            for (const Symbol key : keys_of.at(reference[j])) {
                std::ranges::copy_if(holders[key], std::back_inserter(partners),
                                     [&](int i) { return hypothesis[i] != reference[j]; });
                interrupt.worked(holders[key].size());
            }
            std::ranges::sort(partners);
            partners.erase(std::unique(partners.begin(), partners.end()), partners.end());
            for (const int i : partners) links[segment].push_back({j, 1, i, 1, stage});
        }
        for (const Symbol word : hypothesis) {
            for (const Symbol key : keys_of[word]) holders[key].clear();
        }
    }
    return links;
}

std::string_view lines_beginning(std::string_view text, std::string_view prefix) {
    const auto next_line = [text](size_t at) {
        return std::min(text.find('\n', at), text.size() - 1) + 1;
    };
    size_t first = 0;  // every line that begins before it sorts before the prefix
    for (size_t last = text.size(); first < last;) {
        const size_t middle = first + (last - first) / 2;
        const size_t line = middle == 0 ? 0 : text.rfind('\n', middle - 1) + 1;
        if (text.substr(line, prefix.size()) < prefix) {
            first = next_line(middle);
        } else {
            last = line;
        }
    }
    size_t end = first;
    while (end < text.size() && text.substr(end).starts_with(prefix)) end = next_line(end);
    return text.substr(first, end - first);
}

}  // namespace mtgauge
