#pragma once

#include "core/platform/board.hpp"

namespace jx {

// What to do about a machine that distorts timings. We print these commands, and never run them.

std::string how_to_lock_clocks(const Board& board);
std::string how_to_cool(const Board& board);

constexpr const char* kHowToAvoidOverCurrent =
    "Use the power supply that the board came with, and if it goes on, a power mode with a cap in "
    "watts.";

}  // namespace jx
