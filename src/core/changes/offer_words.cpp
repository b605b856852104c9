// A change's words, with the program's own lines in them.

#include "base/text.hpp"
#include "core/changes/predictor.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostLinesNamed = 3;

std::string name_of_lines(const std::vector<std::uint32_t>& paths, const Index& index) {
  std::vector<std::string> names;
  for (const std::uint32_t path : paths) {
    const std::string name =
        path != 0 ? tail_of(split(index.name_of_path(path), '/').back(), 40) : "an unknown line";
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
  if (const std::size_t all = names.size(); all > kMostLinesNamed) {
    names.resize(kMostLinesNamed - 1);
    names.push_back(count_of(all - names.size(), "other line"));
  }
  return join_prose(names);
}

/// A launch may come through a library such as cuDNN, so this goes by the line that blocks most.
Framework framework_in(const TraceAnalysis& analysis) {
  return analysis.lines.empty() ? Framework::Cuda
                                : framework_at(analysis.lines.front(), analysis.index.lines);
}

}  // namespace

ChangeAdvice word_offer(const Offer& offer, const TraceAnalysis& analysis) {
  const Index& index = analysis.index;
  const ChangeEntry& entry = entry_of(offer.id);
  const ChangeWording& wording = entry.wording(offer.variant);
  ChangeAdvice advice;
  advice.id = entry.id;
  advice.direction = offer.direction;
  advice.hazard = wording.hazard;
  advice.example = example_of(wording, framework_in(analysis));
  std::vector<std::uint32_t> paths = offer.other_paths;
  paths.insert(paths.begin(), offer.path);
  std::string line = name_of_lines(paths, index);
  if (offer.id == ChangeId::FasterLine && analysis.main_loop.slow_stage && offer.path == 0) {
    const LineCost& stages = analysis.main_loop.slow_stage->line;
    advice.file = stages.file;
    advice.line = stages.line;
    line = strf("{}:{}", split(stages.file.value_or(""), '/').back(), stages.line.value_or(0));
  } else if (offer.path != 0) {
    const LineTotals& own = index.lines[index.paths[offer.path].back()];
    advice.file = own.file;
    advice.line = own.line;
  }
  const std::string count = strf("{:.0f}", offer.count);
  const auto line_fact = fact("line", line);
  const auto count_fact = fact("count", count);
  advice.what = format_packed(wording.what, fmt::make_format_args(line_fact, count_fact));
  std::map<Remark, std::vector<std::uint32_t>> remarks;
  for (const auto& obstacle : offer.obstacles) remarks[obstacle.first].push_back(obstacle.second);
  for (const auto& remark : remarks)
    advice.obstacles.push_back(word_remark(remark.first, name_of_lines(remark.second, index)));
  return advice;
}

}  // namespace jx
