#include "core/analysis/process_reader.hpp"

#include <set>

#include "base/sorting.hpp"
#include "base/text.hpp"
#include "core/model/gpu_faults.hpp"
#include "core/model/symbols.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostUnfinished = 5;

double us_of(std::uint64_t ns) {
  return static_cast<double>(ns) / 1e3;
}

bool is_lost_launch(const Node& node) {
  return node.kind == CallKind::Launch && node.is_timed && node.work.empty();
}

/// `copy` is the call's own transfer, if its record has come.
bool surely_waited(const Call& call, const Work* copy) {
  if (call.result != 0 || call.has(call_flag::kGaveUp)) return false;
  if (copy == nullptr) return call.is_sync();
  return wait_of_copy(copy->from, copy->to, call.has(call_flag::kSynchronous)) ==
         CopyWait::Completion;
}

/// An argmax gives int64, and a mask seldom needs more than a byte. A kernel that converts its
/// input names both types, and so tells nothing.
std::uint8_t narrowing_of(const std::string& symbol) {
  const std::string name = lower(demangled(symbol));
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (has("copy") || has("uint8") || has("unsigned char") || has("half") || has("f16")) return 1;
  if (has("argmax")) return has("argmaxops") || has("cupy_") ? 8 : 1;
  return has("<float") || has("float32") || has("f32f32") ? 4 : 1;
}

}  // namespace

ProcessReader::ProcessReader(const RecordedProcess& process, std::uint64_t offset_ns,
                             Timeline& timeline, Index& index, bool timed_by_events)
    : process_(process),
      offset_ns_(offset_ns),
      timeline_(timeline),
      index_(index),
      timed_by_events_(timed_by_events) {}

void ProcessReader::add(Call call) {
  call.start_ns += offset_ns_;
  latest_ns_[0] = std::max(latest_ns_[0], call.start_ns);
  unsorted_.push_back(std::move(call));
}

void ProcessReader::add(const Work& work) {
  last_work_ns_ = std::max(last_work_ns_, work.end_ns());
  graph_.window().add(work);
}

void ProcessReader::add(const ThreadSample& sample) {
  number_sites();
  timeline_.add(Look{Span::of_ns(offset_ns_ + sample.start_ns, offset_ns_ + sample.end_ns()),
                     numbers_.of(sample.thread), sample_paths_[sample.site],
                     numbers_.of(sample.woken_by), sample.kind, us_of(sample.fault_ns)});
}

void ProcessReader::add(const NamedRange& range) {
  const std::uint64_t start_ns = offset_ns_ + range.start_ns;
  timeline_.add(Range{Span::of_ns(start_ns, start_ns + range.length_ns), numbers_.of(range.thread),
                      index_.label_number(process_.sites[range.site].range)});
}

void ProcessReader::next_round(std::size_t most_kept) {
  follow_until(latest_ns_[1]);
  std::size_t kept = graph_.window().size();
  for (const PendingCall& pending : pending_) kept += 1 + pending.frontier.positions().size() / 16;
  const bool is_full = kept > most_kept;
  split_until(latest_ns_[2], is_full ? kNever : 0);
  // No queue is nearly this deep, so the nodes beyond it have ended, though nothing says so.
  retire_until(latest_ns_[2], is_full ? most_kept / 2 : most_kept);
  if (graph_.window().size() > most_kept) retire_unmatched(kNever);
  latest_ns_ = {latest_ns_[0], latest_ns_[0], latest_ns_[1]};
}

void ProcessReader::stop_waiting_before(double us) {
  const auto ns = static_cast<std::uint64_t>(us * 1e3);
  if (pending_.empty() || pending_.front().call.start_ns >= std::min(ns, split_until_ns_)) return;
  split_until(split_until_ns_, ns);
  retire_until(split_until_ns_, SIZE_MAX);
}

void ProcessReader::finish() {
  follow_until(kNever);
  find_missing_end();
  split_until(kNever, kNever);
  retire_until(kNever, 0);
  // An event of ours is never lost, though one that nobody has waited for may go unread.
  timeline_.lost += std::max(process_.lost, timed_by_events_ ? 0 : lost_);
}

void ProcessReader::number_sites() {
  for (std::size_t i = places_.size(); i < process_.sites.size(); ++i) {
    places_.push_back(index_.place_of(process_.sites, i));
    // The interpreter's own functions are no lines of the user's.
    const Site& site = process_.sites[i];
    runs_python_ = runs_python_ || site.python;
    sample_paths_.push_back(runs_python_ && site.file.empty() ? 0 : index_.path_of_sample(site));
    work_names_.add_site(site, index_.lines[places_.back().line].id);
    if (timed_by_events_) work_names_.by_site.push_back(index_.lines[places_.back().line].id);
  }
}

void ProcessReader::follow_until(std::uint64_t ns) {
  number_sites();
  for (std::size_t i = names_.size(); i < process_.names.size(); ++i) {
    names_.push_back(index_.name_number(process_.names[i]));
    narrowings_.push_back(narrowing_of(process_.names[i]));
    work_names_.by_name.push_back(index_.short_names[names_.back()]);
  }
  was_launched_.resize(names_.size());
  sort_by(unsorted_, [](const Call& call) { return call.start_ns; });
  const auto copies = graph_.window().unmatched_copies();
  auto next = unsorted_.begin();
  for (; next != unsorted_.end() && next->start_ns <= ns; ++next) {
    graph_.advance_to(next->start_ns);
    follow(*next);
    const auto copy = next->kind == CallKind::Copy ? copies.find(next->correlation) : copies.end();
    if (surely_waited(*next, copy != copies.end() ? copy->second : nullptr))
      graph_.note_waiting(*next);
  }
  unsorted_.erase(unsorted_.begin(), next);
  graph_.window().match();
}

void ProcessReader::follow(const Call& call) {
  if (call.result != 0) {
    if (gpu_fault_name(call.result) == nullptr) return;
    fault_ns_ = std::min(fault_ns_, call.start_ns);
    if (++timeline_.faults > 1) return;
    pending_.push_back({call, {}, graph_.order().device_frontier(call.context)});
    return;
  }
  ThreadState& thread = threads_[call.thread];
  if (thread.last != nullptr) std::exchange(thread.last, nullptr)->next_call_ns = call.start_ns;
  thread.launched = thread.launched || call.kind <= CallKind::GraphLaunch;
  timeline_.has_pinned_memory = timeline_.has_pinned_memory || call.has(call_flag::kPinned);
  if (call.is_sync() || (call.kind == CallKind::Copy && call.has(call_flag::kSynchronous)))
    last_wait_ns_ = std::max(last_wait_ns_, call.start_ns);
  bool may_load = call.kind == CallKind::Load;
  if (call.kind == CallKind::Launch) {
    may_load = !was_launched_[call.name];
    was_launched_[call.name] = true;
    work_names_.note(call);
  }
  if (call.kind <= CallKind::Memset) {
    timeline_.add(Enqueue{us_of(call.start_ns), numbers_.of(call.thread), places_[call.site].path,
                          call.kind == CallKind::Launch});
  }
  add_timed(call);
  // Streams are numbered in the order in which the program first names them.
  if (call.kind == CallKind::CreateStream || call.takes_turn_in_stream())
    stream_number(RunGraph::stream_of(call));
  const bool was_quick = call.site == 0 || call.has(call_flag::kNotHeldUp);
  if (call.kind != CallKind::CreateStream && was_quick && !call.may_block()) {
    graph_.add(call);
    return;
  }
  // A load waits for the whole device, and not for the stream alone.
  Frontier frontier = may_load ? graph_.order().device_frontier(call.context) : Frontier();
  const Position position = graph_.add(call).position;
  if (call.kind == CallKind::CreateStream) return;
  if (call.kind != CallKind::Allocate) frontier.include(graph_.frontier_of(call));
  pending_.push_back({call, position, std::move(frontier), may_load, thread.launched});
  thread = {false, &pending_.back()};
}

void ProcessReader::add_timed(const Call& call) {
  if (call.kind == CallKind::CreateStream) {
    is_blocking_[call.stream] = !call.has(call_flag::kNonBlocking);
    return;
  }
  const auto stream = is_blocking_.find(call.stream);
  const bool blocks = stream != is_blocking_.end() && stream->second;
  timeline_.add(TimedCall{Span::of_ns(call.start_ns, call.end_ns()), call.stream, call.event,
                          numbers_.of(call.thread), places_[call.site].path, call.context,
                          call.flags | (blocks ? 0 : call_flag::kNonBlocking), call.kind,
                          narrowings_[call.name]});
}

void ProcessReader::split_until(std::uint64_t ns, std::uint64_t patient_from_ns) {
  split_until_ns_ = ns;
  const auto lacks_times = [&](const Position& position) {
    const Node* node = graph_.window().node_at(position);
    return node != nullptr && node->lacks_times;
  };
  std::set<std::uint32_t> held_threads;
  for (auto next = pending_.begin(); next != pending_.end() && next->call.start_ns <= ns;) {
    const std::vector<Position>& positions = next->frontier.positions();
    if (next->call.start_ns >= patient_from_ns &&
        std::any_of(positions.begin(), positions.end(), lacks_times))
      held_threads.insert(next->call.thread);
    if (held_threads.count(next->call.thread) != 0) {
      ++next;
      continue;
    }
    next->call.result != 0 ? note_error(*next) : split(*next);
    ThreadState& thread = threads_[next->call.thread];
    if (thread.last == &*next) thread.last = nullptr;
    next = pending_.erase(next);
  }
}

void ProcessReader::split(PendingCall& pending) {
  const Call& call = pending.call;
  was_held_.resize(places_.size());
  pending.was_held_before = was_held_[call.site];
  const auto result = split_traced_call(pending, graph_, work_names_);
  was_held_[call.site] = result && result->was_held;
  const bool counts = result && call.end_ns() <= cut_off_ns_;
  visits_.add(pending, places_[call.site], counts ? &*result : nullptr);
  if (!counts) return;
  static const std::string launch = "cuLaunchKernel";
  const std::string& name = call.kind == CallKind::Launch ? launch : work_names_.by_name[call.name];
  LineTotals& line = index_.lines[places_[call.site].line];
  std::vector<std::string>& api = line.api;
  // A launch or an allocation may have come first, through a library that its user never sees.
  const bool is_telling = call.kind == CallKind::Copy || call.is_sync();
  if ((is_telling && index_.lines_with_library.insert(places_[call.site].line).second) ||
      api.empty())
    line.library = process_.sites[call.site].library;
  if (std::find(api.begin(), api.end(), name) == api.end()) api.push_back(name);
}

void ProcessReader::note_error(const PendingCall& pending) {
  const Call& call = pending.call;
  std::vector<const Node*> suspects;
  for (const Position& position : pending.frontier.positions()) {
    const WorkWindow::Stream& stream = graph_.window().stream(position.stream);
    for (std::size_t i = stream.count_to(position.tick); i-- > 0;) {
      if (stream.nodes[i].ended_by_ns <= call.start_ns) break;
      if (stream.nodes[i].kind <= CallKind::GraphLaunch) suspects.push_back(&stream.nodes[i]);
    }
  }
  // Those with no record of an end come first, and of those the earliest: the rest were behind it.
  sort_by(suspects, [](const Node* n) { return std::make_pair(!n->work.empty(), n->issued_ns); });
  timeline_.error = {call.result,
                     places_[call.site].line,
                     call.thread,
                     call.kind == CallKind::Launch ? "a launch" : work_names_.by_name[call.name],
                     {}};
  auto& unfinished = timeline_.error->unfinished;
  for (const Node* node : suspects) {
    const auto named = std::make_pair(work_names_.by_name[node->name], node->thread);
    if (unfinished.size() < kMostUnfinished &&
        std::find(unfinished.begin(), unfinished.end(), named) == unfinished.end()) {
      unfinished.push_back(named);
    }
  }
}

void ProcessReader::retire_until(std::uint64_t ns, std::size_t most_nodes) {
  std::unordered_map<Id, std::uint64_t> needed_from_ns;
  std::uint64_t all_split_ns = ns;
  for (const PendingCall& pending : pending_) {
    if (pending.call.start_ns > ns) continue;
    all_split_ns = std::min(all_split_ns, pending.call.start_ns);
    for (const Position& position : pending.frontier.positions()) {
      std::uint64_t& from_ns = needed_from_ns.try_emplace(position.stream, ns).first->second;
      from_ns = std::min(from_ns, pending.call.start_ns);
    }
  }
  graph_.window().retire(
      [&](Id stream) { return needed_from_ns.try_emplace(stream, ns).first->second; }, most_nodes,
      [&](Id stream, const Node& node) {
        if (is_lost_launch(node) && node.issued_ns < std::min(lost_until_ns_, fault_ns_)) ++lost_;
        if (!node.work.empty()) hand_over(node, stream_number(stream));
      });
  retire_unmatched(ns);
  visits_.close_before(us_of(all_split_ns));
}

void ProcessReader::retire_unmatched(std::uint64_t ns) {
  graph_.window().retire_unmatched(ns, [&](const Work& work) { hand_over(work, 0); });
}

/// A line is billed as two events round it would time it: overlaps count once, and the moment that
/// a stream takes to go on to work that was already queued counts too.
void ProcessReader::hand_over(const Node& node, std::uint32_t stream) {
  constexpr std::uint64_t kLongestChangeOverNs = 20000;
  std::vector<Work> pieces = node.work;
  sort_by(pieces, [](const Work& work) { return work.start_ns; });
  std::uint64_t& billed_ns = billed_until_ns_[stream];
  for (Work& work : pieces) {
    const bool follows_on =
        work.start_ns < billed_ns ||
        (node.issued_ns < billed_ns && work.start_ns < billed_ns + kLongestChangeOverNs);
    if (!follows_on) billed_ns = work.start_ns;
    work.billed_ns = std::max(work.end_ns(), billed_ns) - billed_ns;
    billed_ns += work.billed_ns;
    work.stream = stream;
    work.thread = numbers_.of(node.thread);
    work.issued_ns = node.issued_ns;
    hand_over(work, node.site);
  }
}

void ProcessReader::hand_over(Work work, std::uint32_t site) {
  work.name = timed_by_events_ ? index_.label_number(work_names_.by_site[site]) : names_[work.name];
  work.path = places_[site].path;
  timeline_.add(work);
}

/// A launch with no record of its kernel is a lost record. Those at the very end are not, if the
/// process was cut short or never waited for them, but calls from there on cannot be split.
void ProcessReader::find_missing_end() {
  std::uint64_t last_timed_ns = 0;
  std::vector<std::uint64_t> untimed_ns;
  for (const auto& stream : graph_.window().streams()) {
    for (const Node& node : stream.second.nodes) {
      if (node.kind != CallKind::Launch || !node.is_timed || node.issued_ns >= fault_ns_) continue;
      if (node.work.empty()) untimed_ns.push_back(node.issued_ns);
      if (!node.work.empty()) last_timed_ns = std::max(last_timed_ns, node.issued_ns);
    }
  }
  for (const std::uint64_t issued_ns : untimed_ns) {
    if (issued_ns >= last_timed_ns) cut_off_ns_ = std::min(cut_off_ns_, issued_ns);
  }
  const bool flushed_all = process_.ended && fault_ns_ == kNever;
  lost_until_ns_ = std::max(last_timed_ns, flushed_all ? last_wait_ns_ : 0);
  if (process_.ended) return;
  // Nor is it known what a copy moved, or a graph ran, after the last work that was written out.
  cut_off_ns_ = std::min(cut_off_ns_, std::max(last_work_ns_, offset_ns_));
  timeline_.missing_us =
      std::max(timeline_.missing_us, Span::of_ns(cut_off_ns_, latest_ns_[0]).length_us());
}

std::uint32_t ProcessReader::stream_number(Id stream) {
  std::uint32_t& number = streams_[stream];
  return number != 0 ? number : number = ++timeline_.streams;
}

}  // namespace jx
