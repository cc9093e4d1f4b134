#include "language_model.hpp"

namespace mtgauge {

LanguageModel::LanguageModel(std::span<const Ngram> ngrams) {
    std::vector<std::vector<State>> by_order;
    for (const auto& [words, probability, backoff] : ngrams) {
        if (words.size() > by_order.size()) by_order.resize(words.size());
        State state = kNoContext;
        for (size_t n = 0; n < words.size(); ++n) {
            const Token word = vocabulary_.try_emplace(words[n], vocabulary_.size()).first->second;
            const auto [entry, is_new] = children_.try_emplace(key(state, word), nodes_.size());
            nodes_[state].is_context = true;
            if (is_new) {
                nodes_.push_back({.context = state, .token = word});
                by_order[n].push_back(entry->second);
            }
            state = entry->second;
        }
        nodes_[state].is_listed = true;
        nodes_[state].probability = probability;
        nodes_[state].backoff = backoff;
    }
    for (size_t n = 0; n < by_order.size(); ++n) {
        for (const State state : by_order[n]) {
            Node& node = nodes_[state];
            node.is_context |= node.backoff != 0 && n + 1 < by_order.size();
            for (State end = node.context; end != kNoContext && node.shorter == kNoContext;) {
                end = nodes_[end].shorter;
                node.shorter = child(end, node.token);
            }
        }
    }
    if (vocabulary_.contains("<s>")) advance(start_, token("<s>"));
    // A word that stands only in longer n-grams has no probability to back off to: it is unknown.
    std::erase_if(vocabulary_, [this](const auto& entry) {
        return !nodes_[child(kNoContext, entry.second)].is_listed;
    });
    unknown_ = vocabulary_.at("<unk>");
    end_ = token("</s>");
}

LanguageModel::Token LanguageModel::token(const std::string& word) const {
    const auto entry = vocabulary_.find(word);
    return entry == vocabulary_.end() ? unknown_ : entry->second;
}

LanguageModel::State LanguageModel::child(State context, Token token) const {
    const auto entry = children_.find(key(context, token));
    return entry == children_.end() ? kNoContext : entry->second;
}

double LanguageModel::advance(State& state, Token token) const {
    double score = 0;
    State context = state;
    state = kNoContext;
    while (true) {
        const State ngram = child(context, token);
        if (state == kNoContext) state = ngram;
        if (nodes_[ngram].is_listed || context == kNoContext) {
            score += nodes_[ngram].probability;
            break;
        }
        score += nodes_[context].backoff;
        context = nodes_[context].shorter;
    }
    // Forgetting what no later word can use lets the decoder recombine more.
    while (state != kNoContext && !nodes_[state].is_context) state = nodes_[state].shorter;
    return score;
}

}  // namespace mtgauge
