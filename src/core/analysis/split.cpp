#include "core/analysis/split.hpp"

#include "base/stats/summary.hpp"

namespace jx {
namespace {

/// Overlaps count once.
double covered_us(std::vector<Span> spans) {
  std::sort(spans.begin(), spans.end(),
            [](const Span& a, const Span& b) { return a.start_us < b.start_us; });
  double total = 0;
  double reached = spans.empty() ? 0 : spans.front().start_us;
  for (const Span& span : spans) {
    total += Span{std::max(span.start_us, reached), span.end_us}.length_us();
    reached = std::max(reached, span.end_us);
  }
  return total;
}

}  // namespace

std::vector<WaitedFor> longest_first(const std::map<std::string, double>& totals) {
  std::vector<WaitedFor> list;
  for (const auto& total : totals) {
    if (total.second > 0) list.push_back({total.first, total.second});
  }
  std::stable_sort(list.begin(), list.end(),
                   [](const WaitedFor& a, const WaitedFor& b) { return a.us > b.us; });
  return list;
}

Split per_call(Split total, double calls) {
  total.wait_us /= calls;
  total.transfer_us /= calls;
  total.overhead_us /= calls;
  for (WaitedFor& item : total.waited_for) item.us /= calls;
  return total;
}

Split split_call(const Span& call, const std::vector<GpuWork>& work) {
  Span waiting{call.start_us, call.start_us};
  for (const GpuWork& item : work) {
    if (!item.is_copy) waiting.end_us = std::clamp(item.span.end_us, waiting.end_us, call.end_us);
  }
  const Span afterwards{waiting.end_us, call.end_us};
  std::map<std::string, double> waited;
  std::vector<Span> copies;
  for (const GpuWork& item : work) {
    waited[item.name] += item.span.within(waiting).length_us();
    if (item.is_copy) copies.push_back(item.span.within(afterwards));
  }
  const double transfer_us = covered_us(copies);
  return {waiting.length_us(), transfer_us, std::max(0.0, afterwards.length_us() - transfer_us),
          longest_first(waited)};
}

Split median_split(const std::vector<Split>& splits) {
  const auto median_part = [&](double Split::*part) {
    return median(gather(splits, [&](const Split& split) { return split.*part; }));
  };
  std::map<std::string, std::vector<double>> waits;
  for (const Split& split : splits) {
    for (const WaitedFor& item : split.waited_for) waits[item.name].push_back(item.us);
  }
  std::map<std::string, double> medians;
  for (auto& named : waits) {
    named.second.resize(splits.size());  // a call that did not wait for it counts as 0
    medians[named.first] = median(named.second);
  }
  return {median_part(&Split::wait_us), median_part(&Split::transfer_us),
          median_part(&Split::overhead_us), longest_first(medians)};
}

}  // namespace jx
