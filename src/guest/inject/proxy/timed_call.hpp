#pragma once

#include "guest/inject/proxy/context_events.hpp"
#include "guest/inject/way_in.hpp"

namespace jx::inject {

// What the parts of EventTimer share about the call that a thread is making.

/// What the start of a call leaves for its end.
struct Entered {
  bool runs;  ///< The call's work is not merely captured.
  bool starts_line;
  bool is_crowded;  ///< Its stream has no room for an event that can be done without.
  bool has_marked;  ///< It has recorded an event, or waited for another thread's.
  std::uint32_t site;
  std::uint64_t at_ns;
  std::uint64_t held_ns;
};
inline thread_local Entered entered{};

inline bool names_stream(const Interception& seen, const Call& call) {
  return call.takes_turn_in_stream() || call.kind == CallKind::SyncStream ||
         seen.form.role == Role::DestroysStream;
}

/// cuDNN has a memset before many of its kernels, and to time each would take three events.
inline bool joins_groups(const Call& call) {
  return call.kind == CallKind::Launch ||
         (call.kind == CallKind::Memset && !call.has(call_flag::kSynchronous));
}

inline bool is_timed_as_copy(const Call& call) {
  return call.kind == CallKind::Copy || (call.kind == CallKind::Memset && !joins_groups(call));
}

inline bool is_timed_as_launch(const Call& call) {
  return joins_groups(call) || call.kind == CallKind::GraphLaunch;
}

inline CopyWait wait_of(const Work& copy, const Call& call) {
  return wait_of_copy(copy.from, copy.to, call.has(call_flag::kSynchronous));
}

inline bool conflict(StreamKind one, StreamKind other) {
  return one != other && one != StreamKind::NonBlocking && other != StreamKind::NonBlocking;
}

}  // namespace jx::inject
