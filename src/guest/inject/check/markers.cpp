#include "guest/inject/check/markers.hpp"

#include <atomic>
#include <thread>

#include "guest/inject/driver.hpp"

namespace jx::inject {
namespace {

/// The kernel may itself be waiting for the CPU.
constexpr std::chrono::milliseconds kLongestWait{250};
constexpr std::chrono::milliseconds kBlindWait{50};

std::atomic<bool> may_query{true};

struct Markers {
  std::mutex mutex;
  std::map<std::pair<Id, Id>, CUevent> events;  // by stream, then context
};

Markers& markers() {
  static auto* const instance = new Markers;
  return *instance;
}

void wait_for_markers(const std::vector<CUevent>& events) {
  if (!may_query) return std::this_thread::sleep_for(kBlindWait);
  const RelaxedCapture relaxed;
  const auto start = TimeBudget::Clock::now();
  for (CUevent event : events) {
    while (driver().query_event(event) == CUDA_ERROR_NOT_READY &&
           TimeBudget::Clock::now() - start < kLongestWait) {
      ::usleep(50);
    }
  }
}

}  // namespace

void mark_stream(const CheckedCall& checked) {
  std::unique_lock<std::mutex> lock(markers().mutex);
  const std::pair<Id, Id> key{RunGraph::stream_of(checked.call), checked.call.context};
  CUevent event = markers().events[key];
  if (event == nullptr) {
    lock.unlock();
    if (driver().create_event(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) return;
    lock.lock();
    markers().events[key] = event;
  }
  lock.unlock();
  driver().record_event(event, checked.stream());
}

void resolve_possible_hazards(Session& session) {
  std::vector<CUevent> events;
  const std::vector<Id> streams = session.lock()->streams_to_wait_for();
  for (const Id stream : streams) {
    const std::lock_guard<std::mutex> lock(markers().mutex);
    const auto found = markers().events.lower_bound({stream, 0});
    if (found != markers().events.end() && found->first.first == stream)
      events.push_back(found->second);
  }
  if (events.empty()) return session.lock()->end_comparisons();
  const auto start = TimeBudget::Clock::now();
  wait_for_markers(events);
  const Session::Locked watcher = session.lock();
  watcher->budget().charge_since(start);
  watcher->end_comparisons();
}

void stop_querying_driver() {
  may_query = false;
}

bool may_query_driver() {
  return may_query;
}

void forget_markers(std::uint32_t context) {
  const std::lock_guard<std::mutex> lock(markers().mutex);
  auto& events = markers().events;
  for (auto entry = events.begin(); entry != events.end();) {
    entry = entry->first.second == context ? events.erase(entry) : std::next(entry);
  }
}

}  // namespace jx::inject
