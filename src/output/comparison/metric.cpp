#include "output/comparison/metric.hpp"

#include "base/format.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"

namespace jx {

double Metric::of(const std::vector<double>& samples) const {
  return percentile(samples, p99 ? 0.99 : 0.5);
}

Metric choose_metric(CompareConfig& config, const std::vector<std::string>& figures) {
  std::vector<std::string> names = {"median", "p99"};
  for (const std::string& figure : figures) names.insert(names.end(), {figure, figure + "-p99"});
  std::string typed = lower(config.metric.value_or("median"));
  if (ends_with(typed, "_us")) typed.resize(typed.size() - 3);  // The report's keys end in "_us".
  const std::size_t index =
      naming("--metric", [&] { return match_name(config.compared + " metric", typed, names); });
  Metric metric{figures[index < 2 ? 0 : index / 2 - 1], index % 2 == 1};
  config.metric = metric.figure + (metric.p99 ? "-p99" : "");
  return metric;
}

void refuse_metric(const CompareConfig& config) {
  if (!config.metric) return;
  throw InputError(strf("--metric: {} reports have no times to compare", config.compared));
}

}  // namespace jx
