#pragma once

#include "core/analysis/loop_summary.hpp"
#include "output/render/page.hpp"

namespace jx {

/// The loop's rate and its limit, and for the main loop how busy the GPU is. With `is_bounded`, the
/// GPU's times are upper bounds.
void write_loop_headline(Page& page, const LoopSummary& loop, bool is_bounded, bool is_main = true);

/// Up to `most` of the loop's lines, the costliest first, and then its ranges.
void write_loop_lines(Page& page, const LoopSummary& loop, std::size_t most, bool is_bounded);

/// What a timer round the line would be measuring, in a few words.
std::string what_takes_the_time(const Cost& cost);

}  // namespace jx
