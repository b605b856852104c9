#include "output/render/change_text.hpp"

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/analysis/frame_passes.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostExamples = 3;
constexpr std::size_t kIndent = 6;

std::string number_of(double fps) {
  return split(format_rate(fps), ' ').front();
}

std::string rate_phrase(const PredictedRate& rate, const PredictedRate& now) {
  if (!rate.headroom_fps || rate.fps != now.fps) {
    return strf("{} ({} to {})", format_rate(rate.fps), number_of(rate.fps_low),
                number_of(rate.fps_high));
  }
  return strf("headroom {}{}", format_rate(*rate.headroom_fps),
              rate.latency_us ? ", latency " + format_duration(*rate.latency_us) : "");
}

const char* limit_phrase(Limit limit) {
  return limit == Limit::Gpu        ? ", and then the GPU is the limit"
         : limit == Limit::Transfer ? ", and then copies are the limit"
         : limit == Limit::Input    ? ""
                                    : ", and then the CPU is the limit";
}

void write_heading(Page& page, const TraceReport& report, const PredictedRate& now) {
  if (!report.machine.board.clocks_locked.value_or(true)) {
    page.paragraph(
        "The clocks are not locked, so they will move as the load does, and these rates with "
        "them.");
  }
  const double traced_fps = report.loops[0].fps;
  page.paragraph(now.headroom_fps
                     ? strf("Now {}, which is all that its input gives: {}. Predicted:",
                            format_rate(traced_fps), rate_phrase(now, now))
                 : now.fps > 1.02 * traced_fps
                     ? strf("Now {}, or about {} without the tracer. Predicted without it, if the "
                            "input keeps up:",
                            format_rate(traced_fps), format_rate(now.fps))
                     : strf("Now {}. Predicted, if the input keeps up:", format_rate(traced_fps)),
                 Tone::Strong);
}

std::string gain_phrase(const PredictedChange& change, const PredictedRate& now) {
  if (now.headroom_fps)
    return change.id == "overlap" ? "only adds latency" : "the input is the limit";
  const double percent = 100 * (change.fps / now.fps - 1);
  return percent < 1 ? "no gain" : strf("+{}%", static_cast<int>(percent));
}

struct Listed {
  double fps;
  std::string heading;
  const ChangeAdvice* advice;
};

/// Best first. Those with no figure at all come last.
std::vector<Listed> listed_changes(const TraceReport& report) {
  std::vector<Listed> all;
  for (const PredictedChange& change : report.changes) {
    if (!change.is_worthwhile) continue;
    const std::string rate = rate_phrase(change, *report.prediction->untraced);
    all.push_back({change.fps, strf("{}, {}: {}.", rate, change.id, change.what), &change});
  }
  for (const UnpredictedChange& change : report.prediction->unpredicted) {
    const std::string rate = change.at_least_fps
                                 ? strf("At least {},", format_rate(*change.at_least_fps))
                                 : "No figure for";
    all.push_back({change.at_least_fps.value_or(0),
                   strf("{} {}: {}. {}", rate, change.id, change.what, change.why), &change});
  }
  sort_by(all, [](const Listed& one) { return -one.fps; });
  return all;
}

void write_not_worthwhile(Page& page, const std::vector<PredictedChange>& changes,
                          const RatePrediction& prediction) {
  const std::vector<std::string> together =
      prediction.together ? prediction.together->ids : std::vector<std::string>();
  std::array<std::vector<std::string>, 2> lists;
  for (const PredictedChange& change : changes) {
    if (change.is_worthwhile) continue;
    // Overlap gains once the CPU has less to do, which a change with no figure may bring about.
    const bool helps_others = std::count(together.begin(), together.end(), change.id) != 0 ||
                              (change.id == "overlap" && !prediction.unpredicted.empty() &&
                               !prediction.untraced->headroom_fps);
    lists.at(helps_others ? 0 : 1)
        .push_back(strf("{} ({})", change.what, gain_phrase(change, *prediction.untraced)));
  }
  if (!lists[0].empty())
    page.paragraph("Not worth making alone: " + join(lists[0], "; ") + ".", Tone::Plain, 2);
  if (!lists[1].empty())
    page.paragraph("Not worth making: " + join(lists[1], "; ") + ".", Tone::Plain, 2);
}

}  // namespace

void write_changes(Page& page, const TraceReport& report) {
  if (!report.prediction || report.loops.empty() || report.loops[0].frames < kEnoughFrames) return;
  const RatePrediction& prediction = *report.prediction;
  page.gap();
  if (report.costs && report.costs->failure)
    page.paragraph("The costs that predictions need were not measured: " + *report.costs->failure);
  if (!prediction.untraced) {
    return page.paragraph("No rates are predicted. " + prediction.why_none.value_or(""));
  }
  const PredictedRate& now = *prediction.untraced;
  write_heading(page, report, now);
  std::size_t shown = 0;
  for (const Listed& one : listed_changes(report)) {
    page.paragraph(one.heading, Tone::Strong, 2);
    if (shown < kMostExamples && !one.advice->example.empty()) {
      for (const std::string& line : one.advice->example)
        page.source(line, Tone::Plain, kIndent + 2);
      ++shown;
    }
    std::vector<std::string> sentences = one.advice->obstacles;
    sentences.push_back(one.advice->hazard);
    page.paragraph(join(sentences, " "), Tone::Plain, kIndent);
  }
  if (const auto& together = prediction.together) {
    page.paragraph(strf("Together, {}: {}{}.", join_prose(together->ids),
                        rate_phrase(*together, now), limit_phrase(together->limit)),
                   Tone::Strong, 2);
  }
  write_not_worthwhile(page, report.changes, prediction);
  if (report.changes.empty() && prediction.unpredicted.empty())
    page.paragraph("None of the changes that we know applies to this loop.", Tone::Plain, 2);
}

}  // namespace jx
