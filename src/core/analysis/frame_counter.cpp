#include "core/analysis/frame_counter.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostWeight = 60000;
constexpr double kRecentUs = 1e6;

double recent_rate(const std::vector<double>& ends_us) {
  if (ends_us.size() < 2) return 0;
  const auto from =
      std::lower_bound(ends_us.begin(), ends_us.end() - 2, ends_us.back() - kRecentUs);
  return static_cast<double>(ends_us.end() - 1 - from) * 1e6 /
         std::max(1.0, ends_us.back() - *from);
}

}  // namespace

FrameCounter::Process& FrameCounter::process_of(const RecordedProcess& process) {
  auto found = processes_.find(&process);
  if (found == processes_.end())
    found =
        processes_.emplace(&process, Process{ThreadNumbers(timeline_), timeline_.processes}).first;
  return found->second;
}

void FrameCounter::add(const RecordedProcess& process, std::uint64_t offset_ns, const Call& call) {
  const bool launches = call.kind <= CallKind::GraphLaunch;
  if (call.result != 0 || !(launches || call.is_sync() || call.kind == CallKind::Copy)) return;
  Process& known = process_of(process);
  while (known.places.size() <= call.site) {
    const CallPlace place = index_.place_of(process.sites, known.places.size());
    Visit& visit = known.places.emplace_back(Visit{place.line});
    visit.path = place.path;
    visit.stack = place.stack;
  }
  Visit visit = known.places[call.site];
  visit.thread = known.threads.of(call.thread);
  visit.span = Span::of_ns(offset_ns + call.start_ns, offset_ns + call.end_ns());
  Thread& thread = threads_[visit.thread];
  if (launches) {
    // The first launch after a call that blocks stands for them all.
    if (!thread.launched) timeline_.add(Work{WorkKind::Kernel, 0, 0, 0, offset_ns + call.start_ns});
    if (!thread.launched || thread.path != visit.path)
      timeline_.add(Enqueue{visit.span.start_us, visit.thread, visit.path});
    thread = {true, visit.path};
  } else {
    visit.kinds = call.is_sync() ? visit_kind::kSync : visit_kind::kCopy;
    visit.follows_launch = std::exchange(thread.launched, false);
    visit.blocked_us = visit.span.length_us();
    if (call.is_sync() || call.has(call_flag::kSynchronous)) visit.wait_us = visit.blocked_us;
    timeline_.add(std::move(visit));
  }
  if (timeline_.weight > 2 * kMostWeight) count();
}

void FrameCounter::add(const RecordedProcess& process, std::uint64_t offset_ns,
                       const NamedRange& range) {
  if (process.sites[range.site].range != rules_.frame_end) return;
  const std::uint64_t start_ns = offset_ns + range.start_ns;
  timeline_.add(Range{Span::of_ns(start_ns, start_ns + range.length_ns),
                      process_of(process).threads.of(range.thread),
                      index_.label_number(*rules_.frame_end)});
}

/// Samples show an outer loop that makes no call of its own.
void FrameCounter::add(const RecordedProcess& process, std::uint64_t offset_ns,
                       const ThreadSample& sample) {
  if (sample.site == 0 || sample.thread >= kFirstThreadWithoutCalls) return;
  Process& known = process_of(process);
  const auto path = known.sampled_paths.try_emplace(sample.site);
  if (path.second) path.first->second = index_.path_of_sample(process.sites[sample.site]);
  timeline_.add(Look{Span::of_ns(offset_ns + sample.start_ns, offset_ns + sample.end_ns()),
                     known.threads.of(sample.thread), path.first->second, 0, sample.kind});
}

FrameCount FrameCounter::count() {
  timeline_.sort();
  const double until_us = timeline_.weight > kMostWeight ? timeline_.middle_us() : 0;
  const TimelineView view(timeline_, index_, crews_);
  std::vector<LoopSoFar> loops;
  std::vector<FoundLoop> recent;
  for (const auto& crew : view.crews()) {
    std::vector<LoopSoFar> so_far;
    if (dropped_.count(crew.first) != 0) so_far.push_back(dropped_[crew.first]);
    const std::vector<FoundLoop> found = find_frame_loops(view, crew.first, rules_, so_far);
    if (found.empty() || !found.front().marker.runs_kernels) continue;
    const std::vector<double>& ends_us = found.front().ends_us;
    const LoopSoFar before =
        found.front().is_new ? LoopSoFar{{}, {ends_us.front(), ends_us.front()}} : so_far.front();
    const auto up_to = [&](std::vector<double>::const_iterator end) {
      return LoopSoFar{found.front().marker,
                       {before.steady.start_us, *(end - 1)},
                       before.frames + static_cast<std::uint64_t>(end - 1 - ends_us.begin())};
    };
    loops.push_back(up_to(ends_us.end()));
    recent.push_back(found.front());
    if (until_us > ends_us.front())
      dropped_[crew.first] = up_to(std::upper_bound(ends_us.begin(), ends_us.end(), until_us));
  }
  if (!loops.empty()) {
    const std::size_t main = main_loop_of(loops);
    last_ = {loops[main].frames, recent_rate(recent[main].ends_us), loops[main].steady.length_us()};
    main_ = std::move(recent[main]);
  }
  if (until_us > 0) timeline_.drop_until(until_us);
  return last_;
}

std::optional<FrameEnd> FrameCounter::frame_end() {
  const TimelineView view(timeline_, index_, crews_);
  if (!main_ || view.crews().count(main_->marker.crew) == 0) return std::nullopt;
  std::vector<double>& ends_us = main_->ends_us;
  ends_us.erase(ends_us.begin(),
                std::lower_bound(ends_us.begin(), ends_us.end() - 1, timeline_.dropped_until_us));
  const std::optional<RecurringCall> call = recurring_call(view, *main_);
  if (!call) return std::nullopt;
  FrameEnd end{nullptr, {}, *call, index_.lines[call->line].id, index_.lines[call->line].text};
  for (const auto& process : processes_) {
    if (process.second.number == timeline_.process_of[call->thread]) end.process = process.first;
  }
  for (std::uint32_t site = 1; site < end.process->sites.size(); ++site) {
    const CallPlace place = index_.place_of(end.process->sites, site);
    if (place.stack == call->stack && place.line == call->line) end.sites.push_back(site);
  }
  return end;
}

}  // namespace jx
