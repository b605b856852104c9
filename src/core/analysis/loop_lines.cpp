#include "core/analysis/loop_lines.hpp"

#include <climits>

#include "base/format.hpp"
#include "base/sorting.hpp"

namespace jx {
namespace {

constexpr double kNearlyAll = 0.9;
constexpr std::ptrdiff_t kDeepestInside = 8;
constexpr double kLeastInsideShare = 0.001;

/// The share of the time on the user's lines that is on paths of which `holds` is true.
template <class Holds>
double share_of(const ThreadCosts& costs, const Index& index, Holds holds) {
  double all_us = 0;
  double held_us = 0;
  for (const auto& entry : costs.by_path) {
    const Path& path = index.paths[entry.first];
    if (path.empty()) continue;
    all_us += entry.second.timer_us();
    if (holds(path)) held_us += entry.second.timer_us();
  }
  return all_us > 0 ? held_us / all_us : 0;
}

LineCost& line_among(std::vector<LineCost>& lines, const LineTotals& line) {
  for (LineCost& known : lines) {
    if (known.id == line.id) return known;
  }
  return lines.emplace_back(LineCost{{}, line.id, line.file, line.line, line.text, {}});
}

void put_in_order(std::vector<LineCost>& lines, double least_inside_us) {
  sort_by(lines, [](const LineCost& line) {
    return std::make_tuple(!line.file, line.file, line.line, line.id);
  });
  for (LineCost& line : lines) {
    const auto is_slight = [&](const LineCost& one) {
      return std::max(one.timer_us(), one.gpu_us) < least_inside_us;
    };
    line.inside.erase(std::remove_if(line.inside.begin(), line.inside.end(), is_slight),
                      line.inside.end());
    put_in_order(line.inside, least_inside_us);
  }
}

}  // namespace

/// All of a frame is under the lines that lead to its loop. Of those functions, the loop's is the
/// innermost that has a loop round all of the frame's time. A callback has none, and then it is the
/// first in which the time parts.
LoopLines::LoopLines(const ThreadCosts& costs, std::uint32_t marker, const Index& index)
    : index_(index) {
  const Path& to_marker = index.paths[marker];
  const auto shares_callers = [&](const Path& path, std::size_t level) {
    return path.size() >= level &&
           std::equal(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(level),
                      to_marker.begin());
  };
  // Even a helper that takes nearly all of the frame leaves the loop's other lines something.
  constexpr double kAll = 0.98;
  std::size_t chosen = 0;
  for (std::size_t level = 0; level < to_marker.size(); ++level) {
    if (level > 0 && share_of(costs, index, [&](const Path& path) {
                       return shares_callers(path, level);
                     }) < kAll) {
      break;
    }
    if (first_line_ == 0) chosen = level;
    const std::string file = index.lines[to_marker[level]].file.value_or("");
    for (const std::uint32_t first : index.loops_round[to_marker[level]]) {
      const auto is_in_it = [&](const Path& path) {
        return path.size() > level &&
               (index.is_in_loop(path[level], file, first) || !index.lines[path[level]].file);
      };
      if (first == 0 || share_of(costs, index, is_in_it) < kNearlyAll) continue;
      chosen = level;
      first_line_ = first;
      break;
    }
  }
  callers_.assign(to_marker.begin(), to_marker.begin() + static_cast<std::ptrdiff_t>(chosen));
  if (!to_marker.empty()) line_ = to_marker[chosen];
}

void LoopLines::name(LoopSummary& loop) const {
  const LineTotals& line = index_.lines[line_];
  loop.file = line.file;
  loop.line = first_line_ != 0 ? static_cast<int>(first_line_ & INT_MAX) : line.line;
  loop.id = loop.file ? strf("{}:{}", *loop.file, *loop.line) : line.id;
}

std::vector<LineCost> LoopLines::lines(const Sums<std::uint32_t, Cost>& by_path,
                                       double frames) const {
  LineTotals elsewhere;
  elsewhere.id = kOutsideOwnCode;
  std::vector<LineCost> lines;
  Cost whole;
  for (const auto& entry : by_path) {
    const Path& path = index_.paths[entry.first];
    whole.add(entry.second, 1 / frames);
    if (path.empty()) {
      line_among(lines, elsewhere).add(entry.second, 1 / frames);
      continue;
    }
    const auto own =
        std::mismatch(path.begin(), path.end() - 1, callers_.begin(), callers_.end()).first;
    std::vector<LineCost>* level = &lines;
    for (auto step = own; step != path.end() && step - own < kDeepestInside; ++step) {
      LineCost& line = line_among(*level, index_.lines[*step]);
      line.add(entry.second, 1 / frames);
      level = &line.inside;
    }
  }
  put_in_order(lines, kLeastInsideShare * whole.timer_us());
  return lines;
}

LineCost line_with_most(const std::vector<LineCost>& lines, double (*figure)(const Cost&)) {
  constexpr double kMost = 0.6;
  const auto top_of = [&](const std::vector<LineCost>& level) {
    return &*std::max_element(
        level.begin(), level.end(),
        [&](const LineCost& a, const LineCost& b) { return figure(a) < figure(b); });
  };
  if (lines.empty()) return {};
  const LineCost* own = top_of(lines);
  const LineCost* line = own;
  while (!line->inside.empty() && top_of(line->inside)->file &&
         figure(*top_of(line->inside)) >= kMost * figure(*line)) {
    line = top_of(line->inside);
  }
  return {*line,      line == own ? line->id : strf("{} (under {})", line->id, own->id),
          line->file, line->line,
          line->text, {}};
}

}  // namespace jx
