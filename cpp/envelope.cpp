#include "envelope.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace mtgauge {
namespace {

struct Line {
    double slope, intercept;
    int64_t number;
    double from = -std::numeric_limits<double>::infinity();  // the step where it gets to the top
};

struct Change {
    double step;
    int64_t loser, winner;
};

// Whether `line` is everywhere below one of two others, between whose slopes its own lies.
bool is_hidden(const Line& line, const Line& flatter, const Line& steeper) {
    return (line.intercept - flatter.intercept) * (steeper.slope - flatter.slope) <
           (steeper.intercept - flatter.intercept) * (line.slope - flatter.slope);
}

// Sorting is most of the work, and three lines that are on the envelope hide most of the others.
void drop_hidden(std::vector<Line>& lines) {
    const auto [flattest, steepest] = std::ranges::minmax(lines, {}, &Line::slope);
    const Line top = std::ranges::max(lines, {}, &Line::intercept);
    size_t kept = 0;
    for (const Line& line : lines) {
        // Each chord, extended past `top`, runs above all lines, so no branch need pick the side.
        const bool hidden = is_hidden(line, flattest, top) & is_hidden(line, top, steepest);
        lines[kept] = line;
        kept += !hidden;
    }
    lines.resize(kept);
}

void keep_envelope(std::vector<Line>& lines) {
    std::ranges::sort(lines, [](const Line& a, const Line& b) {
        return std::tie(a.slope, b.intercept, a.number) < std::tie(b.slope, a.intercept, b.number);
    });
    size_t kept = 1;
    for (Line line : std::span(lines).subspan(1)) {
        if (line.slope == lines[kept - 1].slope) continue;
        while (true) {
            const Line& last = lines[kept - 1];
            line.from = (last.intercept - line.intercept) / (line.slope - last.slope);
            if (kept == 1 || line.from > last.from) break;
            --kept;
        }
        lines[kept++] = line;
    }
    lines.resize(kept);
}

}  // namespace

Envelopes upper_envelopes(std::span<const double> intercepts, std::span<const double> slopes,
                          std::span<const int64_t> bounds) {
    Envelopes result;
    std::vector<Change> changes;
    std::vector<Line> lines;
    for (size_t pool = 0; pool + 1 < bounds.size(); ++pool) {
        lines.resize(bounds[pool + 1] - bounds[pool]);
        int64_t number = bounds[pool];
        for (Line& line : lines) {
            line = {slopes[number], intercepts[number], number};
            ++number;
        }
        drop_hidden(lines);
        keep_envelope(lines);
        result.first.push_back(lines[0].number);
        for (size_t i = 1; i < lines.size(); ++i) {
            changes.push_back({lines[i].from, lines[i - 1].number, lines[i].number});
        }
    }
    std::ranges::stable_sort(changes, {}, &Change::step);
    for (const auto& [step, loser, winner] : changes) {
        result.steps.push_back(step);
        result.losers.push_back(loser);
        result.winners.push_back(winner);
    }
    return result;
}

}  // namespace mtgauge
