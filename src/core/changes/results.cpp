// Which of a loop's calls fetch its result.

#include "core/changes/reels.hpp"
#include "core/changes/replay.hpp"

namespace jx {
namespace {

/// The calls that bring something back: downloads, and the syncs that do not just end an upload.
std::vector<bool> fetches_among(const ReelSteps& steps) {
  std::vector<bool> fetches;
  bool follows_upload = false;
  for (const ReelStep& step : steps) {
    if (step.is_launch() || step.crosses()) follows_upload = step.copies(Direction::ToDevice);
    fetches.push_back(step.copies(Direction::ToHost) ||
                      (step.is_sync() && step.waits && !follows_upload));
  }
  return fetches;
}

/// Of the paths that wait in nearly every frame. Without lines, it is the one that ends a frame.
std::optional<std::uint32_t> last_in_source(const Reels& reels, const Index& index) {
  Sums<std::uint32_t> each_frame;
  std::optional<std::uint32_t> last;
  for (const Reel& reel : reels) {
    const ReelSteps& steps = reel.crews[0];
    const std::vector<bool> fetches = fetches_among(steps);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (!fetches[i] || !steps[i].waits || !steps[i].is_counted) continue;
      each_frame[steps[i].path] += reel.weight;
      last = steps[i].path;
    }
  }
  const auto is_before = [&](std::uint32_t a, std::uint32_t b) {
    const Path& first = index.paths[a];
    const Path& second = index.paths[b];
    const auto parting = std::mismatch(first.begin(), first.end(), second.begin(), second.end());
    if (parting.first == first.end() || parting.second == second.end()) return false;
    const LineTotals& one = index.lines[*parting.first];
    const LineTotals& other = index.lines[*parting.second];
    return one.file && one.file == other.file && one.line < other.line;
  };
  constexpr double kNearlyEvery = 0.8;
  if (last && each_frame[*last] < kNearlyEvery) last = each_frame.greatest().first;
  for (const auto& path : each_frame) {
    if (path.second >= kNearlyEvery && is_before(*last, path.first)) last = path.first;
  }
  return last;
}

struct Slight {
  double work_us;
  double launches;
  double computing_us;

  void add(const ReelStep& step) {
    if (step.is_in_long_gap) computing_us += step.us;
    if (!step.is_launch()) return;
    work_us += step.work_us + step.likely_us;
    ++launches;
  }

  bool exceeds(const Slight& most) const {
    return work_us > most.work_us || launches > most.launches || computing_us > most.computing_us;
  }
};

using Fetches = std::vector<ReelStep*>;

bool is_same_call(const ReelStep& a, const ReelStep& b) {
  return a.path == b.path && a.kind == b.kind;
}

/// A frame ends at the call that blocks most, which may be in the middle of its result. The reel
/// then ends before that result's last wait, so none of these calls ends it.
void mark_if_cut_short(const Fetches& last, const Fetches& whole) {
  if (last.empty() || !is_same_call(*last.front(), *whole.front())) return;
  for (ReelStep* step : last) step->is_result = true;
}

/// Fetches with only slight work between them, on the GPU or the CPU, are one group. Marks each
/// frame's last group that has a wait on `path`.
void mark_in(ReelSteps& steps, std::uint32_t path, const Slight& slight) {
  const std::vector<bool> fetches = fetches_among(steps);
  std::map<std::size_t, Fetches> results;  // by the frame in which they begin
  Fetches group;
  std::size_t frame = 0;
  std::size_t first_frame = 0;
  Slight since{};
  const auto close = [&] {
    if (std::any_of(group.begin(), group.end(),
                    [&](const ReelStep* step) { return step->waits && step->path == path; }))
      results[first_frame] = group;
    group.clear();
  };
  for (std::size_t i = 0; i < steps.size(); ++i) {
    ReelStep& step = steps[i];
    frame += step.ends_frame ? 1 : 0;
    since.add(step);
    const bool has_lapped =
        !group.empty() && frame > first_frame && fetches[i] && is_same_call(step, *group[0]);
    if (step.copies(Direction::ToDevice) || since.exceeds(slight) || has_lapped) {
      close();
    }
    if (!fetches[i]) continue;
    if (group.empty()) first_frame = frame;
    group.push_back(&step);
    since = {};
  }
  if (!results.empty()) mark_if_cut_short(group, results.rbegin()->second);
  close();
  for (const auto& result : results) {
    for (ReelStep* step : result.second) step->is_result = true;
    result.second.back()->ends_result = true;
  }
}

}  // namespace

void mark_results(Reels& reels, const Index& index) {
  const auto path = last_in_source(reels, index);
  if (!path) return;
  const double work_us = per_frame(reels, [](const ReelStep& step) {
    return step.is_launch() ? step.work_us + step.likely_us : 0;
  });
  const double launches = per_frame(reels, [](const ReelStep& step) { return step.is_launch(); });
  const double frame_us = replayed_frame_us(reels);
  for (Reel& reel : reels)
    mark_in(reel.crews[0], *path, {0.1 * work_us, 3 + 0.1 * launches, 0.1 * frame_us});
}

}  // namespace jx
