#pragma once

#include "base/stats/sample.hpp"
#include "core/analysis/timeline.hpp"

namespace jx {

/// The same kernels, timed back to back and after a pause.
struct IdleEffect {
  double back_to_back_us = 0;
  double after_idle_us = 0;
  double lost_us = 0;  ///< Over the whole run.
  std::optional<double> back_to_back_mhz;
  std::optional<double> after_idle_mhz;
  std::uint32_t highest_mhz = 0;
};

/// Times each kernel well into a long stretch of work, and in short stretches between pauses.
class IdleMeter {
 public:
  /// Takes the timeline's kernels that started after `skip_us` and had ended by `until_us`.
  void add(const Timeline& timeline, double skip_us, double until_us);

  /// Bounds the memory that the timings take.
  void thin();

  /// Nothing unless some kernels ran both ways, and took clearly longer after a pause.
  std::optional<IdleEffect> effect(const std::vector<ClockSample>& clocks) const;

 private:
  struct Timings {
    Sample warm;
    Sample cold;
    double cold_runs = 0;
  };

  std::map<std::pair<std::uint32_t, std::uint64_t>, Timings> kernels_;  // by name and size
  std::optional<Span> stretch_;  // The stretch that was going on at the last `until_us`.
};

}  // namespace jx
