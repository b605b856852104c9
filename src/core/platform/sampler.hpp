#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/platform/conditions.hpp"
#include "core/platform/gpu_clock.hpp"

namespace jx {

/// One reading of the machine. Times are of CLOCK_REALTIME, as a recording's are.
struct Reading {
  std::uint64_t at_ns = 0;
  std::optional<double> gpu_mhz;
  std::optional<double> cpu_mhz;
  std::optional<double> memory_mhz;
  std::optional<int> celsius;
  std::optional<std::vector<std::string>> throttled_by;
  std::optional<std::uint64_t> over_current_events;
};

/// A time in which something was being timed. Outside of them a GPU idles, and its clock falls.
struct TimedStretch {
  std::uint64_t from_ns = 0;
  std::uint64_t to_ns = 0;
};

/// Readings and stretches must be in order of time.
Conditions conditions_during(const std::vector<Reading>& readings,
                             const std::vector<TimedStretch>& stretches);

/// Reads the clocks and temperatures on a thread of its own, for as long as it lives. It belongs in
/// the parent process, which times nothing. It never reads the copy that --root names, whose
/// figures stand still.
class Sampler {
 public:
  /// `root` stands for "/".
  explicit Sampler(const std::string& root = "", double period_us = 200e3);
  ~Sampler();

  /// Says whether timing is going on now. The time between two marks that both say so counts.
  void mark(bool is_timing);

  /// Sums up the stretches that were marked.
  Conditions conditions() const { return conditions(marked_); }
  Conditions conditions(const std::vector<TimedStretch>& stretches) const;

 private:
  Reading read() const;
  void sample(double period_us);

  GpuClock clock_;
  ThermalFiles thermal_;
  std::vector<TimedStretch> marked_;
  bool was_timing_ = false;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Reading> readings_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace jx
