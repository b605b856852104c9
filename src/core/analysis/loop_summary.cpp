#include "core/analysis/loop_summary.hpp"

namespace jx {

Cost& Cost::add(const Cost& other, double times) {
  for (const auto figure :
       {&Cost::cpu_us, &Cost::asleep_us, &Cost::wait_us, &Cost::transfer_us, &Cost::gpu_us,
        &Cost::gpu_copy_us, &Cost::launches, &Cost::copies, &Cost::fault_us}) {
    this->*figure += times * other.*figure;
  }
  return *this;
}

void map_json(Json& json, LineCost& line) {
  json.field("id", line.id);
  json.field("file", line.file);
  json.field("line", line.line);
  json.field("text", line.text);
  double timer_us = line.timer_us();
  json.field("timer_us", timer_us);
  json.field("cpu_us", line.cpu_us);
  json.field("asleep_us", line.asleep_us);
  json.field("wait_us", line.wait_us);
  json.field("transfer_us", line.transfer_us);
  json.field("gpu_us", line.gpu_us);
  json.field("gpu_copy_us", line.gpu_copy_us);
  json.field("launches", line.launches);
  json.field("fault_us", line.fault_us);
  json.field("inside", line.inside);
}

void map_json(Json& json, RangeCost& range) {
  json.field("name", range.name);
  json.field("timer_us", range.timer_us);
  json.field("gpu_us", range.gpu_us);
}

void map_json(Json& json, FrameTimes& times) {
  json.field("at_us", times.at_us);
  json.field("frames", times.frames);
  json.field("mean_us", times.mean_us);
  json.field("longest_us", times.longest_us);
}

void map_json(Json& json, LoopSummary& loop) {
  json.field("id", loop.id);
  json.field("file", loop.file);
  json.field("line", loop.line);
  json.field("frames", loop.frames);
  json.field("threads", loop.threads);
  json.field("fps", loop.fps);
  json.field("median_us", loop.median_us);
  json.field("p99_us", loop.p99_us);
  json.field("late_frames", loop.late_frames);
  json.field("limit", loop.limit);
  json.field("headroom_fps", loop.headroom_fps);
  json.field("kernel_us", loop.kernel_us);
  json.field("copy_us", loop.copy_us);
  json.field("unseen_us", loop.unseen_us);
  json.field("lines", loop.lines);
  json.field("ranges", loop.ranges);
  json.field("frame_times", loop.frame_times);
  json.field("usual_frame", loop.usual_frame);
  json.field("worst_frame", loop.worst_frame);
}

}  // namespace jx
