#pragma once

#include "core/analysis/loop_summary.hpp"
#include "core/analysis/trace_summary.hpp"
#include "core/changes/measured_costs.hpp"
#include "core/changes/prediction.hpp"
#include "output/report/bench_report.hpp"

namespace jx {

// docs/report.schema.json says what each key means.

/// How the library gets into the program.
enum class Injection { Auto, Driver, Preload, Proxy };

template <>
struct EnumNames<Injection> {
  static constexpr const char* kWhat = "way in";
  static std::vector<std::string> names() { return {"auto", "driver", "preload", "proxy"}; }
};

/// What saw the driver's calls. Each injection but the proxy leads to CUPTI, and Auto to either.
enum class Way { Cupti, Proxy };

template <>
struct EnumNames<Way> {
  static constexpr const char* kWhat = "way in";
  static std::vector<std::string> names() { return {"cupti", "proxy"}; }
};

struct TraceConfig {
  static constexpr const char* kKind = "trace";

  std::vector<std::string> command;  ///< Without user names and addresses.
  std::optional<double> record_us;
  double skip_us = 0;
  int runs = 1;
  Injection injection = Injection::Auto;
  std::vector<std::string> own_code;
  Way way = Way::Cupti;
  bool is_private = false;  ///< The arguments and all source text are left out.
  std::optional<int> frames;
  std::optional<std::string> frame_end;
  bool predicts = true;
};

struct TraceReport : Report<TraceConfig, LineTotals> {
  std::vector<LoopSummary> loops;  ///< The main loop comes first.
  std::vector<RunTotals> runs;
  bool rows_by_direction = false;             ///< The earliest reports have one row for each line.
  std::vector<std::string> upper_bounds;      ///< The keys whose figures the way in can only bound.
  std::vector<std::string> not_looked_for;    ///< The ids of the findings that it cannot give.
  std::vector<std::string> other_cuda_users;  ///< The processes that ran beside the main loop's.
  std::vector<PredictedChange> changes;       ///< For the main loop, each alone, best first.
  std::optional<RatePrediction> prediction;
  std::optional<MeasuredCosts> costs;
};

void map_json(Json& json, TraceConfig& config);
void map_json(Json& json, LineRun& run);
void map_json(Json& json, LineTotals& line);
void map_json(Json& json, FrameLoop& loop);
void map_json(Json& json, RunTotals& run);
void map_json(Json& json, TraceReport& report);

}  // namespace jx
