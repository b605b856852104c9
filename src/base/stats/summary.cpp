#include "base/stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

namespace jx {
namespace {

void require_samples(const std::vector<double>& samples) {
  if (samples.empty()) throw std::logic_error("a summary of no samples");
}

}  // namespace

double percentile(std::vector<double> samples, double share) {
  require_samples(samples);
  const double position = share * static_cast<double>(samples.size() - 1);
  const auto below = samples.begin() + static_cast<std::ptrdiff_t>(position);
  std::nth_element(samples.begin(), below, samples.end());
  if (below + 1 == samples.end()) return *below;
  const double above = *std::min_element(below + 1, samples.end());
  return *below + (above - *below) * (position - std::floor(position));
}

double median(std::vector<double> samples) {
  return percentile(std::move(samples), 0.5);
}

double mean(const std::vector<double>& samples) {
  require_samples(samples);
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

double standard_deviation(const std::vector<double>& samples) {
  const double centre = mean(samples);
  double squares = 0;
  for (const double sample : samples) squares += (sample - centre) * (sample - centre);
  return samples.size() < 2 ? 0 : std::sqrt(squares / static_cast<double>(samples.size() - 1));
}

}  // namespace jx
