// Rare phrases that both texts have are anchors, as in patience diff. Where they are far apart,
// the edit distance finds the way between them.
#include "guide.hpp"

#include <algorithm>
#include <utility>

#include "levenshtein.hpp"
#include "numbering.hpp"

namespace mtgauge {
namespace {

constexpr size_t kPhrase = 3;        // symbols in an anchor
constexpr int kNear = 40;            // a match by chance seldom has another this near
constexpr int kWidestGap = 128;      // that needs no further points
constexpr int kLargestTable = 4096;  // symbols on a side, for one edit distance
constexpr size_t kStepsAPoint = 32;

Symbols number_phrases(SymbolView text, Numbering<uint64_t>& numbering) {
    Symbols phrases;
    for (size_t at = 0; at + kPhrase <= text.size(); ++at) {
        uint64_t hash = 0;
        for (size_t k = 0; k < kPhrase; ++k) hash = scramble(hash + text[at + k] + 1);
        phrases.push_back(numbering.number(hash));
    }
    return phrases;
}

// Pairs the occurrences of each phrase in order, if both texts have it equally often.
std::vector<Point> shared_phrases(SymbolView output, SymbolView reference) {
    Numbering<uint64_t> numbering;
    const Symbols given = number_phrases(output, numbering);
    const Symbols wanted = number_phrases(reference, numbering);
    std::vector<int> surplus(numbering.size()), first(numbering.size()), next(given.size());
    for (int at = static_cast<int>(given.size()) - 1; at >= 0; --at) {
        ++surplus[given[at]];
        next[at] = std::exchange(first[given[at]], at);
    }
    for (const Symbol phrase : wanted) --surplus[phrase];
    std::vector<Point> pairs;
    for (int at = 0; at < std::ssize(wanted); ++at) {
        if (surplus[wanted[at]] != 0) continue;
        int& place = first[wanted[at]];
        pairs.push_back({place, at});
        place = next[place];
    }
    return pairs;
}

// The most pairs that rise in the output too.
std::vector<Point> longest_chain(const std::vector<Point>& pairs) {
    std::vector<int> ends, before(pairs.size());
    for (int at = 0; at < std::ssize(pairs); ++at) {
        const auto end = std::ranges::lower_bound(ends, pairs[at].output, {},
                                                  [&](int n) { return pairs[n].output; });
        before[at] = end == ends.begin() ? -1 : end[-1];
        end == ends.end() ? ends.push_back(at) : void(*end = at);
    }
    std::vector<Point> chain;
    for (int at = ends.empty() ? -1 : ends.back(); at >= 0; at = before[at]) {
        chain.push_back(pairs[at]);
    }
    std::ranges::reverse(chain);
    return chain;
}

bool are_near(Point a, Point b) {
    return b.output - a.output <= kNear && b.reference - a.reference <= kNear;
}

// Adds points from the last one up to `goal`.
void bridge(SymbolView output, SymbolView reference, Point goal, std::vector<Point>& points,
            Interrupt& interrupt) {
    Point at = points.back();
    const int given = goal.output - at.output, wanted = goal.reference - at.reference;
    if (std::min(given, wanted) <= kWidestGap) {
        points.push_back(goal);
        return;
    }
    if (std::max(given, wanted) > kLargestTable) {  // with no anchor, any way is as good
        const Point middle{at.output + given / 2, at.reference + wanted / 2};
        bridge(output, reference, middle, points, interrupt);
        bridge(output, reference, goal, points, interrupt);
        return;
    }
    Numbering<uint64_t> numbering;  // a small alphabet keeps the edit distance's masks small
    const auto renumber = [&](SymbolView text) {
        Symbols symbols;
        for (const Symbol symbol : text) symbols.push_back(numbering.number(symbol));
        return symbols;
    };
    const Symbols from = renumber(output.subspan(at.output, given));
    const Symbols to = renumber(reference.subspan(at.reference, wanted));
    const std::string steps = levenshtein_steps(from, to, interrupt);
    for (size_t n = 1; n <= steps.size(); ++n) {
        at.output += steps[n - 1] != 'D';
        at.reference += steps[n - 1] != 'I';
        if (n % kStepsAPoint == 0 || n == steps.size()) points.push_back(at);
    }
}

}  // namespace

std::vector<Point> guide(SymbolView output, SymbolView reference, Interrupt& interrupt) {
    const std::vector<Point> chain = longest_chain(shared_phrases(output, reference));
    std::vector<Point> points{{0, 0}};
    for (size_t n = 2; n + 2 < chain.size(); ++n) {
        if (are_near(chain[n - 2], chain[n]) && are_near(chain[n], chain[n + 2])) {
            bridge(output, reference, chain[n], points, interrupt);
        }
    }
    const Point end{static_cast<int>(output.size()), static_cast<int>(reference.size())};
    bridge(output, reference, end, points, interrupt);
    return points;
}

}  // namespace mtgauge
