#include "core/analysis/visits.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "core/analysis/call_split.hpp"
#include "core/model/gpu_faults.hpp"

namespace jx {
namespace {

constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();
constexpr std::size_t kMostUnfinished = 5;

unsigned kinds_of(const ApiCall& call) {
  if (call.kind == ApiKind::Copy) return visit_kind::kCopy;
  if (call.is_sync()) {
    return visit_kind::kSync | (call.kind == ApiKind::SyncDevice ? visit_kind::kDeviceSync : 0) |
           (call.has(api_flag::kPolled) ? visit_kind::kPoll : 0);
  }
  const bool allocates = call.kind == ApiKind::Allocate || call.kind == ApiKind::Free;
  return allocates && !call.has(api_flag::kStreamOrdered) ? visit_kind::kAllocation : 0;
}

/// What the processes of a run share while they are read.
struct RunState {
  Timeline timeline;
  LineIndex& lines;
  std::unordered_map<std::string, std::uint32_t> name_numbers = {};
  std::uint64_t threads = 0;
  std::uint32_t lanes = 0;

  std::uint32_t number_of(const std::string& name) {
    const auto found = name_numbers.find(name);
    if (found != name_numbers.end()) return found->second;
    timeline.names.push_back(name);
    return name_numbers[name] = static_cast<std::uint32_t>(timeline.names.size() - 1);
  }
};

class ProcessReader {
 public:
  ProcessReader(const ProcessRecording& process, double offset_us, RunState& run)
      : process_(process),
        offset_us_(offset_us),
        run_(run),
        timeline_(run.timeline),
        dependencies_(process),
        first_work_(timeline_.work.size()),
        first_lane_(run.lanes) {
    for (const Site& site : process.sites) line_of_site_.push_back(run.lines.number_of(site));
    std::vector<std::uint32_t> names;
    for (const std::string& name : process.names)
      names.push_back(name.empty() ? 0 : run.number_of(name));
    for (const Work& work : process.work) {
      timeline_.work.push_back({span_of(work.start_ns, work.end_ns()), work.size, names[work.name],
                                id_of(work), 0, static_cast<std::uint16_t>(work.device),
                                work.kind});
    }
  }

  void read() {
    std::vector<const ApiCall*> calls;
    calls.reserve(process_.calls.size());
    for (const ApiCall& call : process_.calls) calls.push_back(&call);
    sort_by(calls, [](const ApiCall* call) { return call->start_ns; });
    const std::uint64_t cut_off_ns = count_missing_work(calls);
    for (const ApiCall* call : calls) {
      if (call->result != 0) {
        note_error(*call);
        continue;
      }
      const Enqueued* own = dependencies_.follow(*call);
      note_enqueued(*call, own);
      const auto split = split_traced_call(*call, own, dependencies_, process_.names);
      if (split && call->end_ns() <= cut_off_ns) add_visit(*call, own, *split);
    }
  }

 private:
  struct ThreadState {
    std::uint64_t id = 0;
    std::size_t last_visit = kNone;
    bool called_since = false;
    bool launched_since = false;
    std::uint64_t cpu_at_visit_end_ns = 0;
  };

  Span span_of(std::uint64_t start_ns, std::uint64_t end_ns) const {
    return {offset_us_ + static_cast<double>(start_ns) / 1e3,
            offset_us_ + static_cast<double>(end_ns) / 1e3};
  }

  std::uint32_t id_of(const Work& work) const {
    return static_cast<std::uint32_t>(first_work_ + 1) +
           static_cast<std::uint32_t>(&work - process_.work.data());
  }

  /// A launch with no record of its kernel is a lost record. Those at the very end are not, if the
  /// process was cut short or never waited for them; but calls from there on cannot be split, and
  /// this returns where that is.
  std::uint64_t count_missing_work(const std::vector<const ApiCall*>& calls) {
    std::uint64_t trailing = 0;
    std::uint64_t waited_for = 0;
    std::uint64_t missing = 0;
    std::uint64_t cut_off_ns = std::numeric_limits<std::uint64_t>::max();
    for (const ApiCall* call : calls) {
      if (gpu_fault_name(call->result) != nullptr) {
        waited_for = 0;
        break;
      }
      if (call->result != 0) continue;
      if (call->is_sync() || call->has(api_flag::kSynchronous)) waited_for = trailing;
      if (call->kind != ApiKind::Launch || call->has(api_flag::kInCapture)) continue;
      const Enqueued entry = dependencies_.work_of(*call);
      if (entry.first == entry.last) {
        if (trailing++ == 0) cut_off_ns = call->start_ns;
      } else {
        missing += std::exchange(trailing, 0);
        waited_for = 0;
        cut_off_ns = std::numeric_limits<std::uint64_t>::max();
      }
    }
    if (!process_.ended) {
      // Nor is it known what a copy moved, or a graph ran, after the last work that was written
      // out.
      std::uint64_t last_work_ns = 0;
      for (const Work& work : process_.work) last_work_ns = std::max(last_work_ns, work.end_ns());
      cut_off_ns = std::min(cut_off_ns, last_work_ns);
    }
    timeline_.lost += std::max(process_.lost, missing + (process_.ended ? waited_for : 0));
    if (!process_.ended && !calls.empty()) {
      timeline_.missing_us =
          std::max(timeline_.missing_us, span_of(cut_off_ns, calls.back()->start_ns).length_us());
    }
    return cut_off_ns;
  }

  ThreadState& thread_of(const ApiCall& call) {
    ThreadState& thread = threads_[call.thread];
    if (thread.id == 0) thread.id = ++run_.threads;
    return thread;
  }

  void note_enqueued(const ApiCall& call, const Enqueued* own) {
    const double start_us = span_of(call.start_ns, call.start_ns).start_us;
    ThreadState& thread = thread_of(call);
    if (thread.last_visit != kNone && !std::exchange(thread.called_since, true)) {
      Visit& last = timeline_.visits[thread.last_visit];
      last.idle_after_us = Span{last.span.end_us, start_us}.length_us();
    }
    thread.launched_since |= call.kind == ApiKind::Launch || call.kind == ApiKind::GraphLaunch;
    if (call.kind == ApiKind::Launch) timeline_.launches_us.push_back(start_us);
    timeline_.has_pinned_memory |= call.has(api_flag::kPinned);
    if (own == nullptr) return;
    const auto lane = first_lane_ + static_cast<std::uint32_t>(dependencies_.stream_of(call));
    run_.lanes = std::max(run_.lanes, lane);
    for (const Work* work : *own) timeline_.work[id_of(*work) - 1].lane = lane;
  }

  void add_visit(const ApiCall& call, const Enqueued* own, const CallSplit& result) {
    ThreadState& thread = thread_of(call);
    const std::size_t line = line_of_site_[call.site];
    const Span span = span_of(call.start_ns, call.end_ns());
    Visit* last = thread.last_visit != kNone ? &timeline_.visits[thread.last_visit] : nullptr;
    const bool completes_copy = last != nullptr && last->line == line && !thread.launched_since &&
                                last->kinds == visit_kind::kCopy && call.is_sync();
    if (!completes_copy) {
      if (last != nullptr && span.start_us > last->span.end_us &&
          call.cpu_start_ns >= thread.cpu_at_visit_end_ns) {
        last->cpu_share_after =
            static_cast<double>(call.cpu_start_ns - thread.cpu_at_visit_end_ns) / 1e3 /
            (span.start_us - last->span.end_us);
      }
      thread.last_visit = timeline_.visits.size();
      timeline_.visits.push_back({line, thread.id, 0, thread.launched_since, span});
      timeline_.visits.back().first_wait = timeline_.visits.back().end_wait =
          static_cast<std::uint32_t>(timeline_.waits.size());
    }
    Visit& visit = timeline_.visits[thread.last_visit];
    visit.kinds |= kinds_of(call);
    visit.span.end_us = span.end_us;
    visit.blocked_us += span.length_us();
    visit.wait_us += result.split.wait_us;
    visit.transfer_us += result.split.transfer_us;
    visit.foreign_wait_us += result.foreign_wait_us;
    visit.foreign_thread = result.foreign_thread;
    visit.cpu_us += static_cast<double>(call.cpu_ns) / 1e3;
    visit.idle_after_us = 0;
    if (result.last_kernel != nullptr) visit.last_kernel = id_of(*result.last_kernel);
    if (result.last_copy != nullptr) visit.last_copy = id_of(*result.last_copy);
    if (call.kind == ApiKind::Copy) add_bytes(*own, visit);
    add_waits(result.split, visit);
    add_api(call, run_.lines.lines[line]);
    thread.called_since = thread.launched_since = false;
    if (call.cpu_start_ns != 0) thread.cpu_at_visit_end_ns = call.cpu_start_ns + call.cpu_ns;
  }

  static void add_bytes(const Enqueued& own, Visit& visit) {
    for (const Work* work : own) {
      visit.bytes += work->size;
      visit.direction =
          !is_gpu_only(work->to) && work->to != MemoryKind::Managed       ? Direction::ToHost
          : !is_gpu_only(work->from) && work->from != MemoryKind::Managed ? Direction::ToDevice
                                                                          : Direction::OnDevice;
      const bool source_counts = visit.direction == Direction::ToDevice ||
                                 (visit.direction == Direction::OnDevice && is_gpu_only(work->to));
      visit.memory = source_counts ? work->from : work->to;
    }
  }

  /// A visit's entries must be adjacent, and another thread's may have come between.
  void add_waits(const Split& split, Visit& visit) {
    std::vector<Wait>& waits = timeline_.waits;
    if (visit.end_wait != waits.size()) {
      const auto moved_to = static_cast<std::uint32_t>(waits.size());
      for (std::size_t i = visit.first_wait; i < visit.end_wait; ++i) waits.push_back(waits[i]);
      visit.first_wait = moved_to;
    }
    for (const WaitedFor& item : split.waited_for) {
      waits.push_back({run_.number_of(item.name), static_cast<float>(item.us)});
    }
    visit.end_wait = static_cast<std::uint32_t>(waits.size());
  }

  void add_api(const ApiCall& call, LineTotals& line) const {
    static const std::string launch = "cuLaunchKernel";
    const std::string& name = call.kind == ApiKind::Launch ? launch : process_.names[call.name];
    if (std::find(line.api.begin(), line.api.end(), name) == line.api.end())
      line.api.push_back(name);
  }

  void note_error(const ApiCall& call) {
    if (gpu_fault_name(call.result) == nullptr) return;
    if (timeline_.error) {
      ++timeline_.error->echoes;
      return;
    }
    StickyError error{
        call.result, line_of_site_[call.site],
        call.thread, call.kind == ApiKind::Launch ? "a launch" : process_.names[call.name],
        {},          0};
    ApiCall whole_device = call;
    whole_device.kind = ApiKind::SyncDevice;
    // First those with no record of an end, earliest first: the rest were queued behind the fault.
    std::vector<std::pair<bool, const ApiCall*>> suspects;
    const Frontier frontier = dependencies_.frontier_of(whole_device);
    for (Position at : frontier.positions()) {
      for (; at.tick > 0 && !dependencies_.is_known_to_have_ended(at); --at.tick) {
        const Enqueued& entry = dependencies_.entries(at.stream)[at.tick - 1];
        if (entry.call->kind <= ApiKind::GraphLaunch) {
          suspects.emplace_back(entry.first != entry.last, entry.call);
        }
      }
    }
    std::sort(suspects.begin(), suspects.end(), [](const auto& a, const auto& b) {
      return std::make_pair(a.first, a.second->start_ns) <
             std::make_pair(b.first, b.second->start_ns);
    });
    for (const auto& suspect : suspects) {
      const auto named =
          std::make_pair(process_.names[suspect.second->name], suspect.second->thread);
      if (error.unfinished.size() < kMostUnfinished &&
          std::find(error.unfinished.begin(), error.unfinished.end(), named) ==
              error.unfinished.end()) {
        error.unfinished.push_back(named);
      }
    }
    timeline_.error = error;
  }

  const ProcessRecording& process_;
  double offset_us_;
  RunState& run_;
  Timeline& timeline_;
  Dependencies dependencies_;
  std::size_t first_work_;
  std::uint32_t first_lane_;
  std::vector<std::size_t> line_of_site_;
  std::unordered_map<std::uint32_t, ThreadState> threads_;
};

}  // namespace

std::size_t LineIndex::number_of(const Site& site) {
  LineTotals line;
  if (!site.file.empty()) {
    line.file = site.file;
    line.line = static_cast<int>(site.line);
    line.id = strf("{}:{}", site.file, site.line);
  } else {
    line.id =
        site.module.empty() ? "an unknown line" : strf("{} in {}", site.function, site.module);
  }
  const auto added = numbers_.emplace(line.id, lines.size());
  if (added.second) {
    line.function = site.function;
    line.library = site.library;
    line.text = site.text;
    line.python = site.python;
    lines.push_back(line);
  }
  return added.first->second;
}

Timeline build_timeline(const RunRecording& run, LineIndex& lines) {
  RunState state{{}, lines};
  std::size_t work = 0;
  std::size_t visits = 0;
  for (const ProcessRecording& process : run.processes) {
    work += process.work.size();
    for (const ApiCall& call : process.calls) visits += call.site != 0 ? 1 : 0;
  }
  state.timeline.work.reserve(work);
  state.timeline.visits.reserve(visits);
  for (const ProcessRecording& process : run.processes) {
    const auto offset_ns = static_cast<std::int64_t>(process.epoch_ns - run.start_ns);
    ProcessReader(process, std::max(0.0, static_cast<double>(offset_ns) / 1e3), state).read();
  }
  Timeline& timeline = state.timeline;
  sort_by(timeline.visits, [](const Visit& visit) { return visit.span.start_us; });
  sort_by(timeline.work, [](const TimedWork& done) { return done.span.start_us; });
  sort_by(timeline.launches_us, [](double at_us) { return at_us; });
  return std::move(timeline);
}

}  // namespace jx
