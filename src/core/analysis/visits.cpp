#include "core/analysis/visits.hpp"

namespace jx {
namespace {

unsigned kinds_of(const Call& call, const CallSplit& result) {
  if (result.loaded) return visit_kind::kLoad;
  if (call.kind == CallKind::Copy || !result.copies.empty()) return visit_kind::kCopy;
  if (call.is_sync()) {
    return visit_kind::kSync | (call.kind == CallKind::SyncDevice ? visit_kind::kDeviceSync : 0) |
           (call.has(call_flag::kPolled) ? visit_kind::kPoll : 0);
  }
  const bool allocates = call.kind == CallKind::Allocate || call.kind == CallKind::Free;
  return allocates && !call.has(call_flag::kStreamOrdered) ? visit_kind::kAllocation : 0;
}

void add_bytes(const Work& copy, Visit& visit) {
  const auto is_host = [](MemoryKind kind) {
    return !is_gpu_only(kind) && kind != MemoryKind::Managed;
  };
  visit.bytes += copy.size;
  visit.direction = is_host(copy.to)     ? Direction::ToHost
                    : is_host(copy.from) ? Direction::ToDevice
                                         : Direction::OnDevice;
  const bool source_counts = visit.direction == Direction::ToDevice ||
                             (visit.direction == Direction::OnDevice && is_gpu_only(copy.to));
  visit.memory = source_counts ? copy.from : copy.to;
}

}  // namespace

void VisitBuilder::add(const PendingCall& pending, const CallPlace& place,
                       const CallSplit* result) {
  const Call& call = pending.call;
  ThreadState& thread = threads_[call.thread];
  thread.launched = thread.launched || pending.follows_launch;
  if (result == nullptr) return;
  Visit& visit = visit_for(call, place, thread);
  const Span span = Span::of_ns(call.start_ns, call.end_ns());
  visit.kinds |= kinds_of(call, *result);
  visit.span.end_us = span.end_us;
  visit.blocked_us += span.length_us();
  visit.wait_us += result->split.wait_us;
  visit.transfer_us += result->split.transfer_us;
  visit.foreign_wait_us += result->foreign_wait_us;
  visit.foreign_thread = result->foreign_thread;
  visit.shared_wait_us += result->shared_wait_us;
  if (result->shared_thread != 0) visit.shared_thread = numbers_.of(result->shared_thread);
  visit.holes.insert(visit.holes.end(), result->holes.begin(), result->holes.end());
  visit.cpu_us += static_cast<double>(call.cpu_ns) / 1e3;
  visit.idle_after_us = Span::of_ns(call.end_ns(), pending.next_call_ns).length_us();
  if (result->last_kernel != nullptr) visit.last_kernel = result->last_kernel->id;
  if (result->last_copy != nullptr) visit.last_copy = result->last_copy->id;
  for (const Work* copy : result->copies) add_bytes(*copy, visit);
  for (const WaitedFor& item : result->split.waited_for)
    visit.waited_us.emplace_back(index_.label_number(item.name), static_cast<float>(item.us));
  thread.launched = false;
  if (call.cpu_start_ns != 0) thread.cpu_at_visit_end_ns = call.cpu_start_ns + call.cpu_ns;
}

Visit& VisitBuilder::visit_for(const Call& call, const CallPlace& place, ThreadState& thread) {
  const Span span = Span::of_ns(call.start_ns, call.end_ns());
  const auto open = open_.try_emplace(call.thread);
  Visit& last = open.first->second;
  if (!open.second) {
    if (last.line == place.line && last.kinds == visit_kind::kCopy && call.is_sync() &&
        !thread.launched)
      return last;
    if (span.start_us > last.span.end_us && call.cpu_start_ns >= thread.cpu_at_visit_end_ns) {
      last.cpu_share_after = static_cast<double>(call.cpu_start_ns - thread.cpu_at_visit_end_ns) /
                             1e3 / (span.start_us - last.span.end_us);
    }
    timeline_.add(std::move(last));
  }
  last = {place.line, numbers_.of(call.thread), 0, thread.launched, span};
  last.path = place.path;
  last.stack = place.stack;
  return last;
}

void VisitBuilder::close_before(double us) {
  for (auto open = open_.begin(); open != open_.end();) {
    const bool is_due = open->second.span.end_us < us;
    if (is_due) timeline_.add(std::move(open->second));
    open = is_due ? open_.erase(open) : std::next(open);
  }
}

}  // namespace jx
