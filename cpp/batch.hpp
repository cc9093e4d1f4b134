// What every kernel is given: columns of text, rows to fill, and a way to be interrupted.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace mtgauge {

// One text a segment. A reference may be missing for some segments.
using Column = std::vector<std::optional<std::string_view>>;

// A zeroed matrix of statistics, one row a segment.
struct Rows {
    double* data;
    size_t width;

    std::span<double> operator[](size_t segment) const { return {data + segment * width, width}; }
};

// Kernels report their work, in units of some ten nanoseconds; every so often, this calls a
// function that throws if the user has pressed Ctrl-C.
class Interrupt {
  public:
    explicit Interrupt(std::function<void()> check) : check_(std::move(check)) {}

    void worked(size_t amount) {
        work_ += amount;
        if (work_ < kWorkBetweenChecks) return;
        work_ = 0;
        check_();
    }

  private:
    static constexpr size_t kWorkBetweenChecks = 1 << 21;
    std::function<void()> check_;
    size_t work_ = 0;
};

}  // namespace mtgauge
