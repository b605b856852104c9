#pragma once

#include <optional>

#include "core/analysis/lanes.hpp"

namespace jx {

// Where a loop's frame goes. Every time is a mean for one frame, over all the runs.

/// What the rate would follow if it alone were made faster.
enum class Limit { Gpu, Cpu, Launches, Transfer, Input };

template <>
struct EnumNames<Limit> {
  static constexpr const char* kWhat = "limit";
  static std::vector<std::string> names() {
    return {"gpu", "cpu", "launches", "transfer", "input"};
  }
};

/// The most that a framework spends on the CPU to make one launch or one copy.
constexpr double kSlowestCallUs = 100;

/// Fewer late frames than this may be chance.
constexpr std::uint64_t kFewestThatRecur = 3;

/// What a line takes of its thread's time, and what it gives the GPU to do.
struct Cost {
  double cpu_us = 0;
  double asleep_us = 0;
  double wait_us = 0;
  double transfer_us = 0;
  double gpu_us = 0;
  double gpu_copy_us = 0;  ///< The copies' part of `gpu_us`.
  double launches = 0;
  double copies = 0;    ///< Only the findings use it, so a report does not hold it.
  double fault_us = 0;  ///< The part of `cpu_us` that went on faults in managed memory.

  double timer_us() const { return cpu_us + asleep_us + wait_us + transfer_us; }

  /// A wait is the cost of another line's work, so this leaves it out.
  double own_us() const { return std::max(timer_us() - wait_us, gpu_us); }

  /// Whether the CPU's time is mostly what a framework spends round this many calls.
  bool goes_on(double calls) const { return cpu_us < calls * kSlowestCallUs; }

  Cost& add(const Cost& other, double times);
  Cost& operator+=(const Cost& other) { return add(other, 1); }
};

struct LineCost : Cost {
  std::string id;  ///< "app.py:12", or words for a stretch that has no line.
  std::optional<std::string> file;
  std::optional<int> line;
  std::string text;
  std::vector<LineCost> inside;  ///< The lines of the user's own function that it calls.
};

struct RangeCost {
  std::string name;
  double timer_us = 0;
  double gpu_us = 0;
};

/// Some neighbouring frames of one run.
struct FrameTimes {
  double at_us = 0;  ///< When the first began, counting only the runs' steady states.
  std::uint64_t frames = 0;
  double mean_us = 0;
  double longest_us = 0;
};

struct LoopSummary {
  std::string id;  ///< The loop's first line, or where that is unknown the line that ends a frame.
  std::optional<std::string> file;
  std::optional<int> line;
  std::uint64_t frames = 0;
  std::uint64_t threads = 1;
  double fps = 0;
  double median_us = 0;
  double p99_us = 0;
  std::uint64_t late_frames = 0;
  Limit limit = Limit::Cpu;
  std::optional<double> headroom_fps;  ///< The rate with the input always there, if that limits it.
  /// The GPU's time in all the program's kernels, and in its copies. Overlaps count once in each.
  double kernel_us = 0;
  double copy_us = 0;
  double unseen_us = 0;         ///< The loop's wait for work of which there is no record.
  std::vector<LineCost> lines;  ///< In the order of the source.
  std::vector<RangeCost> ranges;
  std::vector<FrameTimes> frame_times;
  std::optional<Lanes> usual_frame;
  std::optional<Lanes> worst_frame;

  double frame_us() const { return fps > 0 ? 1e6 / fps : 0; }
};

void map_json(Json& json, LineCost& line);
void map_json(Json& json, RangeCost& range);
void map_json(Json& json, FrameTimes& times);
void map_json(Json& json, LoopSummary& loop);

}  // namespace jx
