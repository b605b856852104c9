#include "commands/bench/like_trace.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"

namespace jx {
namespace {

/// The frame is about twice as wide as high, with exactly `pixels` where that number divides.
Size2d frame_of(std::uint64_t pixels) {
  const double ideal = std::sqrt(static_cast<double>(pixels) / 2);
  const auto tallest = static_cast<std::uint64_t>(std::max(1.0, std::ceil(ideal)));
  for (std::uint64_t height = tallest; height > 0 && pixels / height <= kLongestSide; --height) {
    if (pixels % height == 0) return {static_cast<int>(pixels / height), static_cast<int>(height)};
  }
  const std::uint64_t width = std::min<std::uint64_t>(kLongestSide, 2 * tallest);
  return {static_cast<int>(width), static_cast<int>((pixels + width - 1) / width)};
}

/// A line that copies in fewer than half of the frames is no part of the usual frame.
std::vector<LoopCopies> copies_in(const TraceReport& trace, Direction direction, double frames) {
  std::vector<LoopCopies> all;
  for (const LineTotals& line : trace.results) {
    const double count = std::round(static_cast<double>(line.calls) / frames);
    if (line.direction != direction || count < 1 || line.bytes < line.calls) continue;
    all.push_back({line.file && line.line ? strf("{}:{}", *line.file, *line.line) : line.id,
                   line.bytes / line.calls,
                   static_cast<int>(std::min<double>(count, kMostCopiesOfLine)),
                   line.memory == MemoryKind::Pageable});
  }
  return all;
}

}  // namespace

BenchConfig config_like_trace(const TraceReport& trace) {
  double frames = 0;
  double steady_us = 0;
  double kernel_us = 0;
  for (const RunTotals& run : trace.runs) {
    if (!run.loop) continue;
    frames += static_cast<double>(run.loop->frames);
    steady_us += run.steady_us;
    kernel_us += run.kernel_us;
  }
  if (frames == 0 || steady_us == 0) throw InputError("that trace found no frame loop to be like");
  const LineTotals* largest = nullptr;
  for (const LineTotals& line : trace.results) {
    if (line.direction == Direction::ToHost && line.calls > 0 && line.bytes >= line.calls &&
        (largest == nullptr || line.bytes > largest->bytes)) {
      largest = &line;
    }
  }
  BenchConfig config;
  // With mapped or managed memory there is no download, and the size is the user's to give.
  config.shape.frame = {};
  if (largest != nullptr) {
    const std::uint64_t bytes = largest->bytes / largest->calls;
    if (bytes > Size2d{kLongestSide, kLongestSide}.area()) {
      throw InputError(
          strf("its download of {} is more than the largest mask", format_bytes(bytes)));
    }
    config.shape.frame = frame_of(bytes);
  }
  config.downloads = copies_in(trace, Direction::ToHost, frames);
  config.uploads = copies_in(trace, Direction::ToDevice, frames);
  for (const LoopCopies& copies : config.uploads) {
    config.upload_bytes = std::max(config.upload_bytes.value_or(0), copies.bytes);
  }
  config.inference_us = std::min(kMaxInferenceUs, std::round(kernel_us / frames));
  config.fps = std::clamp(std::round(1e7 * frames / steady_us) / 10, kMinFps, kMaxFps);
  return config;
}

}  // namespace jx
