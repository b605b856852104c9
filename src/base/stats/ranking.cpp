#include "base/stats/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/stats/student.hpp"
#include "base/stats/summary.hpp"

namespace jx {
namespace {

constexpr double kSmallestDifference = 1.02;
constexpr std::size_t kBlocksOfOneRun = 5;

RunSamples cut_into_blocks(const std::vector<double>& samples, std::size_t count) {
  RunSamples blocks(count);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    blocks[i * count / samples.size()].push_back(samples[i]);
  }
  return blocks;
}

bool paired_slower(const RunSamples& slow, const RunSamples& fast) {
  std::vector<double> log_ratios;
  for (std::size_t i = 0; i < std::min(slow.size(), fast.size()); ++i) {
    log_ratios.push_back(std::log(median(slow[i]) / median(fast[i])));
  }
  if (log_ratios.size() < 2) return false;
  const auto pairs = static_cast<double>(log_ratios.size());
  const double noise =
      student_quantile(0.975, pairs - 1) * standard_deviation(log_ratios) / std::sqrt(pairs);
  return mean(log_ratios) > std::max(noise, std::log(kSmallestDifference));
}

}  // namespace

std::vector<double> pooled(const RunSamples& runs) {
  std::vector<double> all;
  for (const auto& run : runs) all.insert(all.end(), run.begin(), run.end());
  return all;
}

bool clearly_slower(const RunSamples& slow, const RunSamples& fast) {
  if (slow.size() > 1 && fast.size() > 1) return paired_slower(slow, fast);
  const std::size_t blocks = std::min({kBlocksOfOneRun, slow.at(0).size(), fast.at(0).size()});
  return paired_slower(cut_into_blocks(slow[0], blocks), cut_into_blocks(fast[0], blocks));
}

std::vector<int> rank_with_ties(const std::vector<RunSamples>& contenders) {
  const std::vector<double> medians =
      gather(contenders, [](const RunSamples& runs) { return median(pooled(runs)); });
  std::vector<std::size_t> order(contenders.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return medians[a] < medians[b]; });

  std::vector<int> ranks(contenders.size());
  std::size_t leader = 0;
  for (std::size_t place = 0; place < order.size(); ++place) {
    if (clearly_slower(contenders[order[place]], contenders[order[leader]])) leader = place;
    ranks[order[place]] = static_cast<int>(leader) + 1;
  }
  return ranks;
}

}  // namespace jx
