#include "core/analysis/totals.hpp"

namespace jx {
namespace {

/// Overlaps count once.
template <class Counts>
Sums<std::uint32_t> covered_by_device(const Timeline& timeline, const Span& span, Counts counts) {
  Sums<std::uint32_t> covered_us;
  std::map<std::uint32_t, double> reached_us;
  for (const Work& work : timeline.work) {
    const Span part = work.span().within(span);
    if (part.length_us() <= 0 || !counts(work)) continue;
    double& reached = reached_us[work.device];
    covered_us[work.device] += Span{std::max(part.start_us, reached), part.end_us}.length_us();
    reached = std::max(reached, part.end_us);
  }
  return covered_us;
}

}  // namespace

void LineTally::add(const Visit& visit) {
  ++calls;
  blocked_us += visit.blocked_us;
  wait_us += visit.wait_us;
  transfer_us += visit.transfer_us;
  cpu_us += visit.cpu_us;
  each_us.add(visit.span.start_us, visit.blocked_us);
  for (const auto& wait : visit.waited_us) waited_us[wait.first] += wait.second;
  if (visit.bytes > 0) bytes[{visit.direction, visit.memory}] += visit.bytes;
  kinds |= visit.kinds;
  if (visit.kinds == visit_kind::kAllocation) {
    ++allocations;
    allocating_us += visit.blocked_us;
    allocating_wait_us += visit.wait_us;
  }
  // A thread that launched nothing is waiting for the others on purpose.
  if (visit.follows_launch && visit.foreign_wait_us > 0) {
    foreign_wait_us += visit.foreign_wait_us;
    foreign_thread = visit.foreign_thread;
  }
  constexpr double kOnTheCpu = 0.7;
  if (visit.cpu_share_after > kOnTheCpu) computing_after_us += visit.idle_after_us;
}

LineTally& LineTally::operator+=(const LineTally& other) {
  for (const auto figure :
       {&LineTally::blocked_us, &LineTally::wait_us, &LineTally::transfer_us, &LineTally::cpu_us,
        &LineTally::allocations, &LineTally::allocating_us, &LineTally::allocating_wait_us,
        &LineTally::foreign_wait_us, &LineTally::computing_after_us}) {
    this->*figure += other.*figure;
  }
  calls += other.calls;
  each_us.add(other.each_us);
  waited_us += other.waited_us;
  bytes += other.bytes;
  kinds |= other.kinds;
  if (other.foreign_thread != 0) foreign_thread = other.foreign_thread;
  return *this;
}

std::uint64_t LineTally::bytes_of(std::optional<Direction> direction) const {
  std::uint64_t total = 0;
  for (const auto& kind : bytes)
    total += !direction || kind.first.first == direction ? kind.second : 0;
  return total;
}

void Totals::add(const Visit& visit) {
  lines[{visit.line, visit.direction == Direction::ToDevice}].add(visit);
}

void Totals::add_gpu(const Timeline& timeline, const Span& span, int multiprocessors) {
  if (span.length_us() <= 0) return;
  constexpr double kDenseGapUs = 200;
  double last_us = -kDenseGapUs;
  for (const Enqueue& step : timeline.steps) {
    const double at_us = step.at_us;
    if (!step.is_launch || at_us <= span.start_us || at_us > span.end_us) continue;
    ++launches;
    if (at_us - last_us < kDenseGapUs) launching_us += at_us - last_us;
    last_us = at_us;
  }
  const auto is_kernel = [](const Work& work) { return work.kind == WorkKind::Kernel; };
  const auto fills = [&](const Work& work) {
    return is_kernel(work) && multiprocessors > 0 &&
           work.size >= static_cast<std::uint64_t>(multiprocessors) * 1024;
  };
  busy_us += covered_by_device(timeline, span, [](const Work& /*work*/) { return true; });
  kernel_us += covered_by_device(timeline, span, is_kernel);
  copy_us += covered_by_device(timeline, span,
                               [](const Work& work) { return work.kind == WorkKind::Copy; });
  filled_us += covered_by_device(timeline, span, fills);
  for (const Work& work : timeline.work) {
    if (fills(work)) filled_by_stream_us[work.stream] += work.span().within(span).length_us();
  }
}

Totals& Totals::operator+=(const Totals& other) {
  lines += other.lines;
  busy_us += other.busy_us;
  kernel_us += other.kernel_us;
  copy_us += other.copy_us;
  costs += other.costs;
  filled_us += other.filled_us;
  filled_by_stream_us += other.filled_by_stream_us;
  launches += other.launches;
  launching_us += other.launching_us;
  return *this;
}

}  // namespace jx
