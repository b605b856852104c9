#pragma once

#include "core/analysis/trace_summary.hpp"
#include "output/report/bench_report.hpp"

namespace jx {

// docs/report.schema.json says what each key means.

/// How the library gets into the program.
enum class Injection { Auto, Driver, Preload };

template <>
struct EnumNames<Injection> {
  static constexpr const char* kWhat = "way in";
  static std::vector<std::string> names() { return {"auto", "driver", "preload"}; }
};

struct TraceConfig {
  static constexpr const char* kKind = "trace";

  std::vector<std::string> command;  ///< Without user names and addresses.
  std::optional<double> record_us;
  double skip_us = 0;
  int runs = 1;
  Injection injection = Injection::Auto;
  std::vector<std::string> own_code;
};

struct TraceReport : Report<TraceConfig, LineTotals> {
  std::vector<RunTotals> runs;
  bool rows_by_direction = false;  ///< The earliest reports have one row for each line.
};

void map_json(Json& json, TraceConfig& config);
void map_json(Json& json, LineRun& run);
void map_json(Json& json, LineTotals& line);
void map_json(Json& json, FrameLoop& loop);
void map_json(Json& json, RunTotals& run);
void map_json(Json& json, TraceReport& report);

}  // namespace jx
