#pragma once

#include <map>
#include <unordered_map>
#include <unordered_set>

#include "core/graph/frontier.hpp"

namespace jx {

/// CUDA's happens-before among streams, events and the host. Its memory grows with the number of
/// streams and events, and not with the number of operations.
class StreamOrder {
 public:
  /// A stream that is never added counts as non-blocking, in context 0.
  void add_stream(Id stream, StreamKind kind, Id context);
  Id context_of(Id stream) const;

  /// Puts an operation at the end of a stream. The legacy stream first waits for every blocking
  /// stream of its context, and they wait for it.
  Position enqueue(Id stream);

  void record_event(Id event, Id stream);

  /// Waits for the event's latest record so far. With none, CUDA does not wait.
  void wait_event(Id stream, Id event);

  // What each kind of sync has to wait for. Work that the host has waited for may be left out.
  Frontier stream_frontier(Id stream) const;
  Frontier event_frontier(Id event) const;
  Frontier device_frontier(Id context) const;

  void host_waited(const Frontier& frontier);
  bool has_ended(Position position) const { return host_.covers(position); }

  /// How many operations have been enqueued in a stream, and how many of them waited for.
  std::uint64_t enqueued(Id stream) const { return streams_.at(stream).ticks; }
  std::uint64_t ended(Id stream) const { return host_.reach(stream); }

  /// Whether `earlier` ends before the last operation of `stream` starts.
  bool precedes_last(Position earlier, Id stream) const;

  /// Whether nothing was enqueued in its stream after it.
  bool is_last(Position position) const;

  /// An event that comes right after `position` in its stream, and so waits for nothing more; or 0.
  Id event_after(Position position) const;

 private:
  struct StreamState {
    StreamKind kind = StreamKind::NonBlocking;
    Id context = 0;
    std::uint64_t ticks = 0;
    Frontier clock;
  };

  struct EventState {
    Position position;
    Frontier clock;
  };

  struct ContextState {
    Id legacy = 0;
    /// Blocking streams with work that the legacy stream has not yet waited for.
    std::unordered_set<Id> ahead_of_legacy;
    /// Streams with work that the host has not yet waited for.
    std::unordered_set<Id> busy;
  };

  std::unordered_map<Id, StreamState> streams_;
  std::unordered_map<Id, ContextState> contexts_;
  std::map<Id, EventState> events_;
  Frontier host_;
};

/// What a copy's call waits for before it returns.
enum class CopyWait {
  Nothing,
  Staging,            ///< Until pageable memory has been read; the transfer may come later.
  StreamThenStaging,  ///< The same, after earlier work in the stream has ended.
  Completion,
};

CopyWait wait_of_copy(MemoryKind from, MemoryKind to, bool synchronous);

}  // namespace jx
