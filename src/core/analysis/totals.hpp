#pragma once

#include "base/stats/sample.hpp"
#include "core/analysis/loop_costs.hpp"

namespace jx {

/// What some visits to one line come to.
struct LineTally {
  std::uint64_t calls = 0;
  double blocked_us = 0;
  double wait_us = 0;
  double transfer_us = 0;
  double cpu_us = 0;
  Sample each_us;
  Sums<std::uint32_t> waited_us;  ///< By the number of a short name.
  Sums<std::pair<Direction, MemoryKind>, std::uint64_t> bytes;

  // Only the findings need the rest.
  unsigned kinds = 0;
  double allocations = 0;
  double allocating_us = 0;
  double allocating_wait_us = 0;
  double foreign_wait_us = 0;
  std::uint32_t foreign_thread = 0;
  double computing_after_us = 0;  ///< On the CPU, with no CUDA call.

  void add(const Visit& visit);
  LineTally& operator+=(const LineTally& other);

  /// Of one direction, or of all.
  std::uint64_t bytes_of(std::optional<Direction> direction = std::nullopt) const;
};

/// What a stretch of a run comes to.
struct Totals {
  /// By line, and by whether the visits are uploads.
  Sums<std::pair<std::uint32_t, bool>, LineTally> lines;

  // These four are by device. A kernel fills the GPU if it has enough threads to.
  Sums<std::uint32_t> busy_us;
  Sums<std::uint32_t> kernel_us;
  Sums<std::uint32_t> copy_us;
  Sums<std::uint32_t> filled_us;
  Sums<std::uint32_t> filled_by_stream_us;
  std::uint64_t launches = 0;
  double launching_us = 0;  ///< Host time in dense runs of launches.
  LoopCosts costs;          ///< Those of one loop's crew. The rest is of every thread.

  void add(const Visit& visit);

  /// Adds the launches and the GPU's time within `span`. `multiprocessors` is 0 if unknown.
  void add_gpu(const Timeline& timeline, const Span& span, int multiprocessors);

  Totals& operator+=(const Totals& other);
};

}  // namespace jx
