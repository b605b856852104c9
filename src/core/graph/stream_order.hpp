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
  /// A new stream with an old one's id follows on from the old one. That can only hide a race, and
  /// keeps memory flat in a program that makes a stream for each frame.
  void add_stream(Id stream, StreamKind kind, Id context);
  bool has_stream(Id stream) const { return streams_.count(stream) != 0; }
  Id context_of(Id stream) const;

  /// Puts an operation at the end of a stream. The legacy stream first waits for every blocking
  /// stream of its context, and they wait for it.
  Position enqueue(Id stream);

  /// Makes the event stand for all up to `position`, which has just been enqueued.
  void record_event(Id event, Position position);

  /// Makes the stream's last operation wait for the event's latest record. With none, CUDA does not
  /// wait.
  void wait_event(Id stream, Id event);

  // What each kind of sync has to wait for. Work that the host has waited for may be left out.
  Frontier stream_frontier(Id stream) const;
  Frontier event_frontier(Id event) const;
  Frontier device_frontier(Id context) const;

  void host_waited(const Frontier& frontier);
  bool has_ended(Position position) const { return host_.covers(position); }

  /// How many of a stream's operations the host has waited for.
  std::uint64_t ended(Id stream) const { return host_.reach(stream); }

  /// Whether `earlier` ends before the last operation of `stream` starts.
  bool precedes_last(Position earlier, Id stream) const;

  /// How many operations of `other` end before the last one of `stream` starts.
  std::uint64_t preceding(Id other, Id stream) const {
    return std::max(ended(other), streams_.at(stream).clock.reach(other));
  }

  /// Drops from the frontier what the host has waited for.
  void drop_ended(Frontier& frontier) const { frontier.forget(host_); }

  /// Whether nothing was enqueued after `position` in its stream.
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
