// Which of some blocks of code points a character is in. The blocks are Python's to say.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

namespace mtgauge {

// The code points from `first` to `last` belong to a `script`. Scripts are numbered from 0.
struct ScriptBlock {
    uint32_t first, last, script;
};

class ScriptBlocks {
  public:
    // The blocks are in order, and do not overlap.
    explicit ScriptBlocks(std::vector<ScriptBlock> blocks) : blocks_(std::move(blocks)) {
        for (const ScriptBlock& block : blocks_) {
            scripts_ = std::max<size_t>(scripts_, block.script + 1);
            lowest_ = std::min(lowest_, block.first);
        }
    }

    size_t scripts() const { return scripts_; }

    std::optional<uint32_t> script_of(uint32_t code) const {
        if (code < lowest_) return std::nullopt;
        const auto block =
            std::prev(std::ranges::upper_bound(blocks_, code, {}, &ScriptBlock::first));
        return code <= block->last ? std::optional(block->script) : std::nullopt;
    }

  private:
    std::vector<ScriptBlock> blocks_;
    size_t scripts_ = 0;
    uint32_t lowest_ = UINT32_MAX;
};

}  // namespace mtgauge
