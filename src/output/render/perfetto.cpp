#include "output/render/perfetto.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/render/frames.hpp"

namespace jx {
namespace {

std::string microseconds(std::int64_t ns) {
  return strf("{}.{:03}", ns / 1000, ns % 1000);
}

std::string json_text(const std::string& text) {
  return to_json(printable(text)).dump_line();
}

}  // namespace

/// Perfetto counts whole nanoseconds, and drops a slice that sticks out of another by one.
struct PerfettoWriter::Slice {
  explicit Slice(const Span& span)
      : start_ns(nanoseconds(span.start_us)),
        end_ns(std::max(start_ns + 1, nanoseconds(span.end_us))) {}

  static std::int64_t nanoseconds(double us) { return std::llround(std::min(us, 1e15) * 1e3); }

  std::int64_t start_ns;
  std::int64_t end_ns;
  int track = 0;
};

void PerfettoWriter::add_timeline(const std::string& process, const Lanes& lanes) {
  if (std::exchange(process_name_, process) != process) {
    ++process_;
    tracks_.clear();
    add(strf(R"("ph":"M","name":"process_name","args":{{"name":{}}})", json_text(process)), 0);
  }
  quoted_.clear();
  std::vector<Slice> calls;
  calls.reserve(lanes.calls.size());
  for (const LaneCall& call : lanes.calls) calls.push_back(add_call(call, lanes));
  std::vector<Slice> work;
  work.reserve(lanes.work.size());
  for (const GpuWork& done : lanes.work) {
    const std::string lane = done.stream == 0 ? "GPU" : strf("GPU stream {}", done.stream);
    work.push_back(
        add_slice(lane, done.name, done.is_copy ? "copy" : "kernel", done.span,
                  done.line.empty() ? "" : strf(R"(,"args":{{"line":{}}})", quoted(done.line))));
  }
  for (const LaneStretch& stretch : lanes.stretches) {
    add_slice(strf("CPU thread {} lines", stretch.thread), stretch.name, "line", stretch.span,
              strf(R"(,"args":{{"activity":"{}"}})", name_of(stretch.activity)));
  }
  for (const LaneRange& range : lanes.ranges)
    add_slice(strf("CPU thread {} ranges", range.thread), range.name, "range", range.span, "");
  for (std::size_t i = 0; i < calls.size(); ++i) {
    for (const std::uint64_t place : lanes.calls[i].waited_for) add_arrow(work[place], calls[i]);
  }
}

void PerfettoWriter::add_report(const Shown& shown) {
  const int before = process_;
  if (const auto* trace = std::get_if<TraceReport>(&shown.report)) {
    const Lanes* frame = median_frame_of(*trace);
    if (frame != nullptr) add_timeline(shown.label + ", the median frame", *frame);
  } else if (const auto* bench = std::get_if<BenchReport>(&shown.report)) {
    for (const BenchRow& row : bench->results) {
      if (row.attribution) add_timeline(shown.label + ", " + row.id, lanes_of_row(row));
    }
  }
  process_name_.clear();
  if (process_ != before) return;
  throw InputError(
      strf("'{}' is a '{}' report with no timeline; perfetto needs a recording from 'trace "
           "--record', or a bench or trace report that has a whole frame",
           shown.label, kind_of(shown.report)));
}

void PerfettoWriter::finish() {
  write_(out_ + "\n]}\n");
}

void PerfettoWriter::add(const std::string& fields, int track) {
  constexpr std::size_t kPieceBytes = 1U << 20U;
  out_ += strf(R"({}{{{},"pid":{},"tid":{}}})", std::exchange(separator_, ",\n"), fields, process_,
               track);
  if (out_.size() > kPieceBytes) write_(std::exchange(out_, {}));
}

/// Slices of one track must not overlap, as the branches of a graph do, so a lane may get
/// several.
int PerfettoWriter::track_for(const std::string& lane, const Slice& slice) {
  constexpr std::size_t kMostTracks = 128;
  std::vector<Track>& tracks = tracks_[lane];
  auto track = std::find_if(tracks.begin(), tracks.end(),
                            [&](const Track& one) { return one.free_from_ns <= slice.start_ns; });
  if (track == tracks.end() && tracks.size() == kMostTracks) --track;
  if (track == tracks.end()) {
    const std::string name = tracks.empty() ? lane : strf("{} ({})", lane, tracks.size() + 1);
    track = tracks.insert(track, {++last_track_, 0});
    add(strf(R"("ph":"M","name":"thread_name","args":{{"name":"{}"}})", name), track->id);
  }
  track->free_from_ns = slice.end_ns;
  return track->id;
}

const std::string& PerfettoWriter::quoted(const std::string& name) {
  std::string& known = quoted_[name];
  if (known.empty()) known = json_text(name);
  return known;
}

PerfettoWriter::Slice PerfettoWriter::add_slice(const std::string& lane, const std::string& name,
                                                const char* category, const Span& span,
                                                const std::string& arguments) {
  Slice slice(span);
  slice.track = track_for(lane, slice);
  add(strf(R"("ph":"X","name":{},"cat":"{}","ts":{},"dur":{}{})", quoted(name), category,
           microseconds(slice.start_ns), microseconds(slice.end_ns - slice.start_ns), arguments),
      slice.track);
  return slice;
}

PerfettoWriter::Slice PerfettoWriter::add_call(const LaneCall& call, const Lanes& lanes) {
  const std::string lane = strf("CPU thread {}", call.thread);
  std::vector<std::string> awaited;
  for (const std::uint64_t place : call.waited_for) awaited.push_back(lanes.work[place].name);
  const double rest_us = std::max(0.0, call.span.length_us() - call.wait_us - call.transfer_us);
  const Slice slice = add_slice(
      lane, call.name, "call", call.span,
      strf(
          R"(,"args":{{"wait_us":{:.3f},"transfer_us":{:.3f},"overhead_us":{:.3f},"waited_for":{}}})",
          call.wait_us, call.transfer_us, rest_us, json_text(join(awaited, ", "))));
  if (call.wait_us > 0) {
    const Span waiting{call.span.start_us, call.span.start_us + call.wait_us};
    add_slice(lane + " waits", "waiting for the GPU", "wait", waiting.within(call.span), "");
  }
  return slice;
}

/// Each end binds to the slice round it, and an arrow cannot point back in time.
void PerfettoWriter::add_arrow(const Slice& work, const Slice& call) {
  const std::int64_t to_ns = call.end_ns - 1;
  if (work.start_ns > to_ns) return;
  const std::string common = strf(R"("name":"waited for","cat":"flow","id":{})", ++last_arrow_);
  const std::int64_t from_ns = (work.start_ns + std::min(work.end_ns - 1, to_ns)) / 2;
  add(strf(R"("ph":"s",{},"ts":{})", common, microseconds(from_ns)), work.track);
  add(strf(R"("ph":"f","bp":"e",{},"ts":{})", common, microseconds(to_ns)), call.track);
}

}  // namespace jx
