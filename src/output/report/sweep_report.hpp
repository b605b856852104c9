#pragma once

#include "core/analysis/trace_summary.hpp"
#include "output/report/bench_report.hpp"

namespace jx {

// docs/report.schema.json says what each key means.

constexpr std::uint64_t kSmallestSweepBytes = 4;
constexpr std::uint64_t kLargestSweepBytes = 4 * kGiB;
constexpr std::size_t kMaxSweepSizes = 200;

/// How the reason starts for a row that lacked free memory. `compare` knows such rows by it, in
/// saved reports too.
constexpr const char* kLackedMemory = "it needs over three quarters of the";

/// Everything needed to run a sweep again.
struct SweepConfig {
  static constexpr const char* kKind = "sweep";

  std::vector<std::uint64_t> sizes;  ///< Sizes are in bytes, and rise.
  std::vector<std::string> strategies;
  std::vector<Direction> directions = {Direction::ToHost, Direction::ToDevice};
  int runs = 5;
  double run_us = 4e6;  ///< How long each run measures.
  WaitPolicy wait = WaitPolicy::Spin;
  int device = 0;
};

/// Which way the data goes, and whether the CPU's pass over it is timed too: its read after a
/// download, or its write before an upload.
struct SweepMode {
  Direction direction = Direction::ToHost;
  bool cpu_reads = false;

  bool operator==(const SweepMode& other) const {
    return direction == other.direction && cpu_reads == other.cpu_reads;
  }
};

/// One process's samples.
struct SweepRun {
  std::vector<double> samples_us;
};

struct SweepRow {
  std::string id;
  std::string strategy;
  std::uint64_t bytes = 0;
  SweepMode mode;
  RowStatus status = RowStatus::NotMeasured;
  std::optional<std::string> reason;
  std::optional<double> latency_us;  ///< The median.
  std::optional<double> gb_per_s;
  std::vector<SweepRun> runs;
};

/// One strategy's rows in one mode, summed up.
struct SweepCurve {
  std::string strategy;
  SweepMode mode;
  std::optional<double> fixed_us;  ///< None unless a size was small enough to show it.
  double peak_gb_per_s = 0;
  std::uint64_t peak_bytes = 0;
};

/// A stretch of measured sizes over which no strategy is clearly faster than this one.
struct SweepLead {
  std::string strategy;
  SweepMode mode;
  std::uint64_t from_bytes = 0;
  std::uint64_t to_bytes = 0;
};

struct SweepReport : Report<SweepConfig, SweepRow> {
  std::vector<SweepCurve> curves;
  std::vector<SweepLead> best;
};

/// Lists each direction without the CPU and then with it.
std::vector<SweepMode> modes_of(const SweepConfig& config);

/// "to the host", "to the host, read by the CPU".
std::string mode_phrase(const SweepMode& mode);

/// "4 KiB", where format_bytes has "4.0 KiB".
std::string size_phrase(std::uint64_t bytes);

void map_json(Json& json, SweepConfig& config);
void map_json(Json& json, SweepRun& run);
void map_json(Json& json, SweepRow& row);
void map_json(Json& json, SweepCurve& curve);
void map_json(Json& json, SweepLead& lead);
void map_json(Json& json, SweepReport& report);

}  // namespace jx
