#include "core/analysis/dependencies.hpp"

#include <algorithm>

#include "base/sorting.hpp"

namespace jx {

Dependencies::Dependencies(const ProcessRecording& process) {
  by_correlation_.reserve(process.work.size());
  for (const Work& work : process.work) by_correlation_.push_back(&work);
  sort_by(by_correlation_, [](const Work* work) { return work->correlation; });
}

Enqueued Dependencies::work_of(const ApiCall& call) {
  const Work* const* const end = by_correlation_.data() + by_correlation_.size();
  const auto is_earlier = [&](const Work* work) { return work->correlation < call.correlation; };
  // Calls mostly come in the order of their ids, so the search starts where the last one ended.
  const Work* const* from = by_correlation_.data() + search_from_;
  if (search_from_ > 0 && !is_earlier(from[-1])) from = by_correlation_.data();
  Enqueued found{&call};
  found.first = found.last =
      from != end && is_earlier(*from) ? std::partition_point(from, end, is_earlier) : from;
  while (found.last != end && (*found.last)->correlation == call.correlation) ++found.last;
  search_from_ = static_cast<std::size_t>(found.last - by_correlation_.data());
  return found;
}

const Enqueued* Dependencies::follow(const ApiCall& call) {
  // Only now, since a wait on one thread does not end the wait that another is still in.
  for (; !endings_.empty() && endings_.top().ns <= call.start_ns; endings_.pop()) {
    order_.host_waited(endings_.top().frontier);
  }
  if (call.kind == ApiKind::CreateStream) {
    streams_[call.stream] = add_stream(
        call.has(api_flag::kNonBlocking) ? StreamKind::NonBlocking : StreamKind::Blocking,
        call.context);
  }
  if (call.kind > ApiKind::WaitEvent) return nullptr;

  const Id stream = stream_of(call);
  if (call.kind == ApiKind::RecordEvent) {
    order_.record_event(call.event, stream);
  } else if (call.kind == ApiKind::WaitEvent) {
    order_.wait_event(stream, call.event);
  } else {
    order_.enqueue(stream);
    users_.insert({call.thread, stream});
  }
  std::vector<Enqueued>& entries = entries_[stream];
  Enqueued entry = work_of(call);
  entry.settled_ns = entries.empty() ? 0 : entries.back().settled_ns;
  for (const Work* work : entry) entry.settled_ns = std::max(entry.settled_ns, work->end_ns());
  entries.push_back(entry);
  return &entries.back();
}

Id Dependencies::stream_of(const ApiCall& call) {
  // A real handle is an aligned address, so these keys cannot be one.
  const std::uint64_t owner = call.stream == kThreadStream ? call.thread : 0;
  const std::uint64_t key =
      call.stream > kThreadStream ? call.stream : (owner << 32U | call.context) << 2U | call.stream;
  Id& stream = streams_[key];
  if (stream == 0) {
    stream = add_stream(call.stream == kLegacyStream   ? StreamKind::Legacy
                        : call.stream == kThreadStream ? StreamKind::Blocking
                                                       : StreamKind::NonBlocking,
                        call.context);
  }
  return stream;
}

Frontier Dependencies::frontier_of(const ApiCall& call) {
  if (call.kind == ApiKind::SyncEvent) return order_.event_frontier(call.event);
  if (call.kind == ApiKind::SyncDevice || call.kind == ApiKind::Free) {
    return order_.device_frontier(call.context);
  }
  return order_.stream_frontier(stream_of(call));
}

void Dependencies::ended_by(std::uint64_t ns, Frontier frontier) {
  endings_.push({ns, std::move(frontier)});
}

Id Dependencies::add_stream(StreamKind kind, std::uint32_t context) {
  const Id stream = entries_.size();
  entries_.emplace_back();
  order_.add_stream(stream, kind, context);
  return stream;
}

}  // namespace jx
