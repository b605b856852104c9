#pragma once

#include <vector>

namespace jx {

template <class Item, class Figure>
std::vector<double> gather(const std::vector<Item>& items, Figure figure) {
  std::vector<double> samples;
  samples.reserve(items.size());
  for (const Item& item : items) samples.push_back(figure(item));
  return samples;
}

// Each function below needs at least one sample.

/// Interpolates linearly between order statistics; `share` is in [0, 1].
double percentile(std::vector<double> samples, double share);
double median(std::vector<double> samples);
double mean(const std::vector<double>& samples);

/// The denominator is n - 1. A single sample gives 0.
double standard_deviation(const std::vector<double>& samples);

}  // namespace jx
