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

// Sorting is most of the work, and the flattest, the steepest and the highest line hide most
// others.
void gather_contenders(const double* intercepts, const double* slopes, int64_t begin, int64_t end,
                       std::vector<Line>& lines) {
    const auto line_at = [&](int64_t n) { return Line{slopes[n], intercepts[n], n}; };
    int64_t flat = begin, steep = begin, high = begin;
    double least = slopes[begin], most = slopes[begin], highest = intercepts[begin];
    for (int64_t n = begin + 1; n < end; ++n) {
        flat = slopes[n] < least ? n : flat;
        steep = slopes[n] > most ? n : steep;
        high = intercepts[n] > highest ? n : high;
        least = std::min(least, slopes[n]);
        most = std::max(most, slopes[n]);
        highest = std::max(highest, intercepts[n]);
    }
    const Line flattest = line_at(flat), steepest = line_at(steep), top = line_at(high);
    lines.resize(end - begin);
    size_t kept = 0;
    for (int64_t n = begin; n < end; ++n) {
        const Line line = lines[kept] = line_at(n);
        // On the far side of `top` each test holds anyway, so no branch need pick the side.
        const bool under_left = is_hidden(line, flattest, top);
        const bool under_right = is_hidden(line, top, steepest);
        kept += !(under_left && under_right);
    }
    lines.resize(kept);
}

void keep_envelope(std::vector<Line>& lines) {
    std::ranges::sort(lines, [](const Line& a, const Line& b) {
        if (a.slope != b.slope) return a.slope < b.slope;
        return std::tie(b.intercept, a.number) < std::tie(a.intercept, b.number);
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
        gather_contenders(intercepts.data(), slopes.data(), bounds[pool], bounds[pool + 1], lines);
        keep_envelope(lines);
        result.first.push_back(lines[0].number);
        for (size_t i = 1; i < lines.size(); ++i) {
            changes.push_back({lines[i].from, lines[i - 1].number, lines[i].number});
        }
    }
    std::ranges::sort(changes, {}, &Change::step);
    for (const auto& [step, loser, winner] : changes) {
        result.steps.push_back(step);
        result.losers.push_back(loser);
        result.winners.push_back(winner);
    }
    return result;
}

}  // namespace mtgauge
