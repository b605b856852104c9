#include "output/render/loop_text.hpp"

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

constexpr std::size_t kLineColumns = 45;
constexpr double kSlightShare = 0.005;
constexpr double kSlightInsideShare = 0.08;
constexpr std::size_t kMostRanges = 4;

std::string duration_or_dash(double us) {
  return us >= 0.05 ? format_duration(us) : "-";
}

/// It may be a camera, a timer or a disk, so the line is all that can be said of it.
std::string input_phrase(const LoopSummary& loop) {
  const auto asleep = std::max_element(
      loop.lines.begin(), loop.lines.end(),
      [](const LineCost& a, const LineCost& b) { return a.asleep_us < b.asleep_us; });
  const bool has_line = asleep != loop.lines.end() && asleep->line && asleep->file == loop.file;
  return (has_line ? strf("input, as line {} sleeps.", *asleep->line) : "its input.") +
         (loop.headroom_fps ? strf(" It could keep up with {}.", format_rate(*loop.headroom_fps))
                            : "");
}

std::string limit_phrase(const LoopSummary& loop) {
  switch (loop.limit) {
    case Limit::Gpu:
      return loop.unseen_us > loop.frame_us() / 2 ? "a wait for work that we cannot see."
                                                  : "the GPU.";
    case Limit::Cpu:
      return "the CPU.";
    case Limit::Launches:
      return "the CPU's launches.";
    case Limit::Transfer:
      return "copies.";
    default:
      return input_phrase(loop);
  }
}

std::string gpu_phrase(const LoopSummary& loop, bool is_bounded) {
  const auto percent = [&](double us) { return std::min(100.0, us * loop.fps / 1e4); };
  const auto is_slight = [&](double us) { return us > 0 && percent(us) <= 0.5; };
  const auto share = [&](double us) {
    return is_slight(us) ? "under 1%"
                         : strf("{}{:.0f}%", is_bounded ? "at most " : "", percent(us));
  };
  const std::string shares =
      strf("Kernels run {} of the time and copies {}", share(loop.kernel_us), share(loop.copy_us));
  if (percent(loop.unseen_us) >= 5) {
    return strf(
        "{}. For {:.0f}% the loop waits for work that we cannot see, such as a DLA's or "
        "another process's.",
        shares, percent(loop.unseen_us));
  }
  if (is_bounded && percent(loop.kernel_us) >= 99.5) return shares + ".";
  if (is_slight(loop.kernel_us)) return shares + ", so the GPU's cores are idle over 99%.";
  return strf("{}, so the GPU's cores are idle {}{:.0f}%.", shares, is_bounded ? "at least " : "",
              100 - percent(loop.kernel_us));
}

std::vector<const LineCost*> costliest_first(const std::vector<LineCost>& lines, double least_us) {
  std::vector<const LineCost*> shown;
  for (const LineCost& line : lines) {
    if (std::max(line.timer_us(), line.gpu_us) >= least_us) shown.push_back(&line);
  }
  sort_by(shown, [](const LineCost* line) { return -line->own_us(); });
  return shown;
}

/// A line in the loop's own file needs only its number.
TableRow row_of(const LineCost& line, const LoopSummary& loop, std::size_t depth) {
  std::string place = tail_of(line.id, kLineColumns);
  if (line.file && line.line) {
    place = line.file == loop.file ? std::to_string(*line.line)
                                   : tail_of(split(line.id, '/').back(), kLineColumns / 2);
  }
  const std::string name =
      std::string(2 * depth, ' ') + place + (line.text.empty() ? "" : "  " + line.text);
  return {{head_of(name, kLineColumns), duration_or_dash(line.timer_us()),
           duration_or_dash(line.gpu_us)},
          what_takes_the_time(line)};
}

void add_inside(const LineCost& line, const LoopSummary& loop, std::size_t depth, std::size_t& room,
                Table& table) {
  for (const LineCost* inner : costliest_first(line.inside, kSlightInsideShare * loop.frame_us())) {
    if (room == 0) return;
    // A helper that only passes the call on is not worth a row.
    const bool passes_on =
        inner->inside.size() == 1 && inner->inside[0].own_us() > 0.95 * inner->own_us();
    if (!passes_on) {
      --room;
      table.rows.push_back(row_of(*inner, loop, depth));
    }
    add_inside(*inner, loop, passes_on ? depth : depth + 1, room, table);
  }
}

/// The costliest, less those that only repeat the one round them, as TensorRT's outer ones do.
std::vector<RangeCost> telling_ranges(std::vector<RangeCost> ranges) {
  sort_by(ranges, [](const RangeCost& range) { return -std::max(range.timer_us, range.gpu_us); });
  const auto repeats = [](const RangeCost& outer, const RangeCost& inner) {
    return outer.gpu_us > 0 && std::abs(inner.gpu_us - outer.gpu_us) < 1e-6 * outer.gpu_us &&
           inner.timer_us > 0.8 * outer.timer_us;
  };
  ranges.erase(std::unique(ranges.begin(), ranges.end(), repeats), ranges.end());
  ranges.resize(std::min(ranges.size(), kMostRanges));
  return ranges;
}

}  // namespace

std::string what_takes_the_time(const Cost& cost) {
  std::vector<std::pair<double, const char*>> parts = {
      {cost.cpu_us, cost.goes_on(cost.launches) ? "launching" : "computing"},
      {cost.asleep_us, "asleep"},
      {cost.wait_us, "waiting"},
      {cost.transfer_us, "copying"}};
  sort_by(parts, [](const auto& part) { return -part.first; });
  if (cost.timer_us() <= 0) return cost.launches > 0 ? "launching" : "";
  if (parts[0].first >= 0.95 * cost.timer_us()) return parts[0].second;
  return strf("{} {}, {}", format_duration(parts[0].first), parts[0].second, parts[1].second);
}

void write_loop_headline(Page& page, const LoopSummary& loop, bool is_bounded, bool is_main) {
  page.paragraph(strf("{}: {}, {} a frame{}. Limit: {}", tail_of(loop.id, 40),
                      format_rate(loop.fps), format_duration(loop.frame_us()),
                      loop.threads > 1 ? strf(", in {} threads by turns", loop.threads) : "",
                      limit_phrase(loop)),
                 Tone::Strong);
  if (!is_main) return;
  page.paragraph(gpu_phrase(loop, is_bounded));
  page.gap();
}

void write_loop_lines(Page& page, const LoopSummary& loop, std::size_t most, bool is_bounded) {
  Table table{{"Line", "A timer reads", is_bounded ? "GPU, at most" : "GPU work"}};
  std::vector<const LineCost*> shown = costliest_first(loop.lines, kSlightShare * loop.frame_us());
  // A line that only waits comes last, and is not left out for that.
  const auto waits = [&](const LineCost* line) { return line->wait_us > 0.1 * loop.frame_us(); };
  for (std::size_t i = shown.size(); i-- > 0 && shown.size() > most;) {
    if (!waits(shown[i]) || i >= 2 * most)
      shown.erase(shown.begin() + static_cast<std::ptrdiff_t>(i));
  }
  std::size_t room = most / 2;
  Cost rest;
  for (const LineCost& line : loop.lines) rest += line;
  for (const LineCost* line : shown) {
    table.rows.push_back(row_of(*line, loop, 0));
    add_inside(*line, loop, 1, room, table);
    rest.add(*line, -1);
  }
  if (std::max(rest.timer_us(), rest.gpu_us) >= kSlightShare * loop.frame_us()) {
    table.rows.push_back({{count_of(loop.lines.size() - shown.size(), "other line"),
                           duration_or_dash(rest.timer_us()), duration_or_dash(rest.gpu_us)}});
  }
  for (const RangeCost& range : telling_ranges(loop.ranges)) {
    table.rows.push_back({{head_of("range " + range.name, kLineColumns),
                           duration_or_dash(range.timer_us), duration_or_dash(range.gpu_us)}});
  }
  page.table(table);
  page.gap();
}

}  // namespace jx
