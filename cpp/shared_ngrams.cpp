// Call the k-th occurrence of an n-gram in a text a trait. The clipped matches of two texts are the
// traits that both have. A common trait gets a bit, so that one popcount compares 64 of them; a
// rare one is cheaper to add to the few pairs that share it.
#include "shared_ngrams.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "numbering.hpp"
#include "processor.hpp"
#include "symbols.hpp"

namespace mtgauge {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
constexpr size_t kPairsPerBit = 256;  // a bit costs as much as adding to one pair in this many

std::vector<Symbols> encode_all(const Column& texts, auto&& encoder) {
    std::vector<Symbols> symbols(texts.size());
    for (size_t text = 0; text < texts.size(); ++text) {
        encoder.encode(texts[text].value(), symbols[text]);
    }
    return symbols;
}

// For each trait of one order, the texts that have it.
class Traits {
  public:
    // `ngrams` has, for each text, the numbers of its n-grams, which are below `alphabet`.
    void collect(const std::vector<Symbols>& ngrams, size_t alphabet, Interrupt& interrupt) {
        // A first occurrence has its n-gram's number, and leads to the trait of the second.
        std::vector<uint32_t> following(alphabet, kNone), latest(alphabet), seen(alphabet, kNone);
        found_.clear();
        for (uint32_t text = 0; text < ngrams.size(); ++text) {
            for (const Symbol ngram : ngrams[text]) {
                uint32_t trait = seen[ngram] == text ? following[latest[ngram]] : ngram;
                if (trait == kNone) {
                    trait = following[latest[ngram]] = static_cast<uint32_t>(following.size());
                    following.push_back(kNone);
                }
                seen[ngram] = text;
                latest[ngram] = trait;
                found_.push_back(trait);
            }
            interrupt.worked(4 * ngrams[text].size());
        }
        starts_.assign(following.size() + 1, 0);
        for (const uint32_t trait : found_) ++starts_[trait];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        holders_.resize(found_.size());
        for (size_t text = ngrams.size(), at = found_.size(); text-- > 0;) {
            for (size_t left = ngrams[text].size(); left > 0; --left) {
                holders_[--starts_[found_[--at]]] = static_cast<uint32_t>(text);
            }
        }
    }

    size_t size() const { return starts_.size() - 1; }

    // In rising order.
    std::span<const uint32_t> holders(size_t trait) const {
        return {holders_.data() + starts_[trait], holders_.data() + starts_[trait + 1]};
    }

  private:
    std::vector<uint32_t> found_, holders_;
    std::vector<size_t> starts_;
};

// Adds to each count the bits that `mask` shares with the next of `others`.
inline void add_shared_bits(std::span<const uint64_t> mask, const uint64_t* others,
                            std::span<int32_t> counts) {
    for (int32_t& count : counts) {
        int shared = 0;
        for (const uint64_t bits : mask) shared += std::popcount(bits & *others++);
        count += shared;
    }
}

// The matches [hypothesis, reference] of one order.
struct Table {
    size_t texts, hypotheses, references;
    int32_t* cells;

    size_t first_reference() const { return texts - references; }
    // Then only the upper half is counted, and the lower copied from it.
    bool is_symmetric() const { return hypotheses == texts && references == texts; }

    // Adds the rare traits, and gives the others.
    std::vector<size_t> add_rare(const Traits& traits, Interrupt& interrupt) const {
        std::vector<size_t> common;
        for (size_t trait = 0; trait < traits.size(); ++trait) {
            const auto all = traits.holders(trait);
            const std::span rows(all.begin(), std::ranges::lower_bound(all, hypotheses));
            const std::span columns(std::ranges::lower_bound(all, first_reference()), all.end());
            if (rows.size() * columns.size() * kPairsPerBit > hypotheses * references) {
                common.push_back(trait);
                continue;
            }
            for (size_t n = 0; n < rows.size(); ++n) {
                int32_t* counts = cells + rows[n] * references;
                for (const size_t text : columns.subspan(is_symmetric() ? n : 0)) {
                    ++counts[text - first_reference()];
                }
            }
            interrupt.worked(rows.size() * columns.size() / 8);
        }
        return common;
    }

    void add_common(const Traits& traits, std::span<const size_t> common,
                    Interrupt& interrupt) const {
        const size_t words = (common.size() + 63) / 64;
        std::vector<uint64_t> masks(texts * words);
        for (size_t bit = 0; bit < common.size(); ++bit) {
            for (const size_t text : traits.holders(common[bit])) {
                masks[text * words + bit / 64] |= uint64_t{1} << (bit % 64);
            }
        }
        for (size_t row = 0; row < hypotheses; ++row) {
            const size_t known = is_symmetric() ? row : 0;
            int32_t* counts = cells + row * references;
            for (size_t column = 0; column < known; ++column) {
                counts[column] = cells[column * references + row];
            }
            run_on_this_processor([&] {
                add_shared_bits({masks.data() + row * words, words},
                                masks.data() + (first_reference() + known) * words,
                                {counts + known, references - known});
            });
            interrupt.worked(references * words / 16);
        }
    }
};

// Turns the n-grams of the order before into those of this `order`, and gives how many differ.
size_t lengthen(std::vector<Symbols>& ngrams, const std::vector<Symbols>& symbols, size_t order,
                Numbering<uint64_t>& numbering, Interrupt& interrupt) {
    numbering.clear();
    for (size_t text = 0; text < ngrams.size(); ++text) {
        Symbols& numbers = ngrams[text];
        if (order > 1 && !numbers.empty()) numbers.pop_back();
        for (size_t at = 0; at < numbers.size(); ++at) {
            numbers[at] =
                numbering.number(uint64_t{numbers[at]} << 32 | symbols[text][at + order - 1]);
        }
        interrupt.worked(4 * numbers.size());
    }
    return numbering.size();
}

}  // namespace

std::vector<size_t> shared_ngrams(const Column& texts, size_t hypotheses, size_t references,
                                  NgramKind kind, int32_t* matches, Interrupt& interrupt) {
    const auto symbols = kind.splitting ? encode_all(texts, WordEncoder(*kind.splitting))
                                        : encode_all(texts, CharacterEncoder(kind.whitespace));
    std::vector<Symbols> ngrams = symbols;
    Numbering<uint64_t> numbering;
    Traits traits;
    for (size_t n = 0; n < kind.orders; ++n) {
        traits.collect(ngrams, lengthen(ngrams, symbols, n + 1, numbering, interrupt), interrupt);
        const Table table{texts.size(), hypotheses, references,
                          matches + n * hypotheses * references};
        table.add_common(traits, table.add_rare(traits, interrupt), interrupt);
    }
    std::vector<size_t> lengths;
    for (const Symbols& text : symbols) lengths.push_back(text.size());
    return lengths;
}

}  // namespace mtgauge
