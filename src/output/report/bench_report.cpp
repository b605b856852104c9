#include "output/report/bench_report.hpp"

#include <cmath>

#include "base/sorting.hpp"

namespace jx {
namespace {

/// Maps figures that are known together, as keys of the row itself. `keys` calls its argument with
/// each key and its value. If the group is absent, as `first_key` shows, every key is null.
template <class Group, class Keys>
void map_group(Json& json, std::optional<Group>& group, const char* first_key, Keys keys) {
  if (json.reading() && json.has(first_key)) group.emplace();
  if (group) {
    keys(*group, [&](const char* key, auto& value) { json.field(key, value); });
  } else if (!json.reading()) {
    Group blank;
    keys(blank, [&](const char* key, auto& /*value*/) { json.member(key); });
  }
}

}  // namespace

const BenchRow* attributed_row(const std::vector<BenchRow>& rows) {
  const BenchRow* first = nullptr;
  for (const BenchRow& row : rows) {
    if (!row.attribution) continue;
    if (is_copy(row.crossing)) return &row;
    if (first == nullptr) first = &row;
  }
  return first;
}

std::string row_label(const BenchRow& row, const std::vector<BenchRow>& rows) {
  bool payloads_differ = false;
  bool fusing_differs = false;
  for (const BenchRow& other : rows) {
    payloads_differ = payloads_differ || other.payload != row.payload;
    fusing_differs = fusing_differs || other.postprocess == Postprocess::Fused;
  }
  return row.strategy + (payloads_differ ? "/" + row.payload : "") +
         (fusing_differs && row.postprocess == Postprocess::Separate ? "/separate" : "") +
         (row.bound ? "/bound" : "");
}

std::vector<const BenchRow*> by_rank(const std::vector<BenchRow>& rows) {
  std::vector<const BenchRow*> sorted = pointers_to(rows);
  sort_by(sorted, [](const BenchRow* row) {
    return row->ranking ? row->ranking->consumed_us.median : HUGE_VAL;
  });
  return sorted;
}

void map_json(Json& json, Figure& figure) {
  json.field("median", figure.median);
  json.field("p99", figure.p99);
}

void map_json(Json& json, WaitedFor& waited) {
  json.field("name", waited.name);
  json.field("time_us", waited.us);
}

void map_json(Json& json, Blocking& blocking) {
  json.field("call_us", blocking.call_us);
  json.field("wait_us", blocking.split.wait_us);
  json.field("transfer_us", blocking.split.transfer_us);
  json.field("overhead_us", blocking.split.overhead_us);
  json.field("after_sync_us", blocking.after_sync_us);
  json.field("waited_for", blocking.split.waited_for);
}

void map_json(Json& json, StageFigures& stage) {
  json.field("stage", stage.stage);
  json.field("cpu_timer_us", stage.cpu_timer_us);
  json.field("events_us", stage.events_us);
}

void map_json(Json& json, RowRun& run) {
  json.field("samples_us", run.samples_us);
  json.field_or_default("delivered_us", run.delivered_us);
  json.field_or_default("frame_us", run.frame_us);
  json.field_or_default("wait_us", run.wait_us);
  json.field_or_default("transfer_us", run.transfer_us);
  json.field_or_default("overhead_us", run.overhead_us);
  json.field_or_default("in_flight_latency_us", run.in_flight_latency_us);
  json.field_or_default("in_flight_period_us", run.in_flight_period_us);
}

void map_json(Json& json, BenchRow& row) {
  json.field("id", row.id);
  json.field("strategy", row.strategy);
  json.field("payload", row.payload);
  json.field("postprocess", row.postprocess);
  json.field_or_default("in_flight", row.in_flight);
  json.field_or_default("graph", row.graph);
  json.field_or_default("bound", row.bound);
  json.field("crossing", row.crossing);
  json.field("status", row.status);
  json.field("reason", row.reason);
  json.field("bytes", row.bytes);
  json.field("masks_verified", row.masks_verified);
  map_group(json, row.ranking, "consumed_us", [](RankingFigures& figures, auto key) {
    key("rank", figures.rank);
    key("consumed_us", figures.consumed_us);
    key("delivered_us", figures.delivered_us);
    key("first_frame_us", figures.first_frame_us);
    key("cpu_us", figures.cpu_us);
    key("gb_per_s", figures.gb_per_s);
  });
  map_group(json, row.attribution, "frame_us", [](AttributionFigures& figures, auto key) {
    key("frame_us", figures.frame_us);
    key("frame_cpu_us", figures.frame_cpu_us);
    key("blocking", figures.blocking);
    key("stages", figures.stages);
    key("median_frame", figures.median_frame);
  });
  map_group(json, row.overlapped, "frames_per_s", [](InFlightFigures& figures, auto key) {
    key("frames_per_s", figures.frames_per_s);
    key("in_flight_latency_us", figures.latency_us);
  });
  json.field_or_default("recipe", row.recipe);
  json.field("runs", row.runs);
}

void map_json(Json& json, EngineTimes& times) {
  json.field("alone_us", times.alone_us);
  json.field("graph_us", times.graph_us);
  json.field("with_copies_us", times.with_copies_us);
  json.field("timer_us", times.timer_us);
  json.field("upload_us", times.upload_us);
  json.field("enqueue_us", times.enqueue_us);
  json.field("download_us", times.download_us);
}

void map_json(Json& json, BenchReport& report) {
  map_json(json, static_cast<Report<BenchConfig, BenchRow>&>(report));
  json.field("engine_times", report.engine_times);
  json.field_or_default("uploads", report.uploads);
  json.field("core", report.core);
}

}  // namespace jx
