#pragma once

#include "core/analysis/split.hpp"
#include "core/model/stage.hpp"
#include "core/model/strategy_info.hpp"
#include "output/report/bench_config.hpp"
#include "output/report/envelope.hpp"

namespace jx {

// docs/report.schema.json says what each key means.

/// Only a bench has WrongMask, and only a sweep WrongData.
enum class RowStatus { Ok, Unsupported, WrongMask, Failed, NotMeasured, WrongData };

template <>
struct EnumNames<RowStatus> {
  static constexpr const char* kWhat = "status";
  static std::vector<std::string> names() {
    return {"ok", "unsupported", "wrong-mask", "failed", "not-measured", "wrong-data"};
  }
};

struct Figure {
  double median = 0;
  double p99 = 0;
};

struct Blocking {
  double call_us = 0;
  Split split;
  double after_sync_us = 0;  ///< The call's time on the host clock, with a sync put before it.
};

struct StageFigures {
  Stage stage = Stage::Upload;
  double cpu_timer_us = 0;
  std::optional<double> events_us;
};

/// One process's samples.
struct RowRun {
  std::vector<double> samples_us;  ///< Logits ready to mask consumed.
  std::vector<double> delivered_us;
  std::vector<double> frame_us;
  std::vector<double> wait_us;
  std::vector<double> transfer_us;
  std::vector<double> overhead_us;
  std::vector<double> in_flight_latency_us = {};
  std::vector<double> in_flight_period_us = {};  ///< Each period is a mean over one turn.
};

/// These figures come from short frames, which start with the logits ready.
struct RankingFigures {
  int rank = 0;
  Figure delivered_us;
  Figure consumed_us;
  double first_frame_us = 0;
  double cpu_us = 0;
  double gb_per_s = 0;
};

/// These figures come from whole frames.
struct AttributionFigures {
  Figure frame_us;
  double frame_cpu_us = 0;
  Blocking blocking;
  std::vector<StageFigures> stages;
  std::vector<StageTiming> median_frame;
};

/// These figures come from whole frames, several at a time.
struct InFlightFigures {
  Figure latency_us;
  double frames_per_s = 0;
};

struct BenchRow {
  std::string id;
  std::string strategy;
  std::string payload = "mask";
  std::optional<Postprocess> postprocess;  ///< None where the CPU takes the argmax.
  int in_flight = 1;
  bool graph = false;
  bool bound = false;
  Crossing crossing = Crossing::None;
  RowStatus status = RowStatus::NotMeasured;
  std::optional<std::string> reason;
  std::uint64_t bytes = 0;
  std::uint64_t masks_verified = 0;
  std::optional<RankingFigures> ranking;
  std::optional<AttributionFigures> attribution;
  std::optional<InFlightFigures> overlapped;
  std::vector<std::string> recipe;  ///< Lines of code. Only the winner has them, if asked.
  std::vector<RowRun> runs;
};

/// The time of one frame of an engine, taken in each of the ways that people time it.
struct EngineTimes {
  double alone_us = 0;             ///< Back to back between CUDA events, with no copies.
  std::optional<double> graph_us;  ///< The same, replayed as a graph.
  double with_copies_us = 0;       ///< Between events, with a pinned upload and download.
  /// A CPU timer round a frame with pageable copies, and round each of its three steps.
  double timer_us = 0;
  double upload_us = 0;
  double enqueue_us = 0;
  double download_us = 0;
};

struct BenchReport : Report<BenchConfig, BenchRow> {
  std::optional<EngineTimes> engine_times;
  std::vector<BenchRow> uploads;  ///< These are ranked among themselves.
  std::optional<int> core;        ///< The CPU core that every run was held on.
};

/// The row whose blocking call the report explains: the first that copies, as most programs do,
/// else the first that has whole frames. Null if none has.
const BenchRow* attributed_row(const std::vector<BenchRow>& rows);

/// The row's strategy, and each option in which it differs from another of `rows`: "pinned/rle".
std::string row_label(const BenchRow& row, const std::vector<BenchRow>& rows);

/// The fastest row comes first, and rows with no rank come last.
std::vector<const BenchRow*> by_rank(const std::vector<BenchRow>& rows);

void map_json(Json& json, Figure& figure);
void map_json(Json& json, WaitedFor& waited);
void map_json(Json& json, Blocking& blocking);
void map_json(Json& json, StageFigures& stage);
void map_json(Json& json, RowRun& run);
void map_json(Json& json, BenchRow& row);
void map_json(Json& json, EngineTimes& times);
void map_json(Json& json, BenchReport& report);

}  // namespace jx
