#pragma once

#include "commands/live/held_program.hpp"
#include "output/report/compare_report.hpp"

namespace jx {

struct LiveRequest {
  CompareConfig config;
  LiveSide base;
  LiveSide now;
  double limit_us = 90e6;
  double start_us = 0;  ///< When the command began, on the clock of now_us.
};

/// Throws InputError for a metric that neither a program nor `bench` has.
injection::TurnTable::Figure figure_for_bench(CompareConfig config);

/// Starts the two commands again and again, until their turns decide or the time is up. Nothing of
/// theirs is running when it returns or throws. A new program that fails is a result, and any other
/// reason why the two cannot be compared is an Error.
CompareReport compare_live(LiveRequest request);

}  // namespace jx
