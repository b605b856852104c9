#pragma once

#include <optional>

#include "core/analysis/lanes.hpp"
#include "core/analysis/split.hpp"
#include "core/model/call.hpp"

namespace jx {

// What the analysis of a trace comes to. Times are totals over the steady state, or over all that
// was recorded where no frame loop was found.

enum class Direction { ToHost, ToDevice, OnDevice };

template <>
struct EnumNames<Direction> {
  static constexpr const char* kWhat = "direction";
  static std::vector<std::string> names() { return {"to_host", "to_device", "on_device"}; }
};

struct LineRun {
  std::uint64_t frames = 0;
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  double blocked_us = 0;
  std::vector<double> samples_us;  ///< Each call's, thinned evenly to a few thousand.
  std::optional<double> wait_us;   ///< Unknown in the earliest reports, like the next.
  std::optional<double> transfer_us;
};

/// A line that both uploads and downloads has a second row, whose id ends in this.
constexpr const char* kUploadRowSuffix = " (upload)";

/// One line of the user's program, over every run.
struct LineTotals {
  std::string id;
  std::optional<std::string> file;
  std::optional<int> line;
  std::string function;
  std::string library;
  std::string text;
  bool python = false;
  std::vector<std::string> api;
  /// Of most of its bytes. The memory is the host's side.
  std::optional<Direction> direction;
  std::optional<MemoryKind> memory;

  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  double blocked_us = 0;
  Split split;
  std::optional<double> ceiling_us;  ///< None unless it makes or waits for a plain copy.
  double cpu_us = 0;
  double median_us = 0;
  double p99_us = 0;
  std::uint64_t startup_calls = 0;
  double startup_blocked_us = 0;
  std::uint64_t after_loop_calls = 0;
  double after_loop_blocked_us = 0;
  std::vector<LineRun> runs;
};

struct FrameLoop {
  std::string marker;  ///< The id of the line that ends a frame.
  std::uint64_t frames = 0;
  double period_us = 0;
  double period_p99_us = 0;
  double first_frame_us = 0;
  double startup_us = 0;                          ///< From the program's start to the steady state.
  std::optional<std::uint64_t> late_frames = {};  ///< Older reports do not have it.
};

struct RunTotals {
  int exit_status = 0;
  std::optional<int> signal;
  bool stopped = false;
  std::uint64_t processes = 0;
  std::uint64_t records = 0;
  std::uint64_t lost_records = 0;
  double missing_us = 0;  ///< At the end, where there are calls and no record of the GPU's work.
  std::optional<FrameLoop> loop;
  double steady_us = 0;
  double gpu_busy_us = 0;
  double kernel_us = 0;
  std::uint64_t launches = 0;
  std::optional<Lanes> median_frame;  ///< Of the first run that has a loop.

  bool failed() const { return !stopped && (signal || exit_status != 0); }
};

}  // namespace jx
