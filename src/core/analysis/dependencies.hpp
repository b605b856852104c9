#pragma once

#include <queue>
#include <set>
#include <unordered_map>

#include "core/graph/stream_order.hpp"
#include "core/model/recording.hpp"

namespace jx {

/// A call that took its turn in a stream, and what the GPU did for it.
struct Enqueued {
  const ApiCall* call = nullptr;
  const Work* const* first = nullptr;
  const Work* const* last = nullptr;
  /// By when it, and all before it in its stream, had ended, as far as that was timed.
  std::uint64_t settled_ns = 0;

  const Work* const* begin() const { return first; }
  const Work* const* end() const { return last; }
};

/// Follows one process's calls in the order in which they started, to say what each depends on.
class Dependencies {
 public:
  explicit Dependencies(const ProcessRecording& process);

  /// Takes in the next call. Returns its entry if it went into a stream; that is valid until the
  /// next call.
  const Enqueued* follow(const ApiCall& call);

  /// The stream of a call that was followed, as a small number from 1.
  Id stream_of(const ApiCall& call);

  /// What the call would have to wait for, were it to block.
  Frontier frontier_of(const ApiCall& call);

  /// Says that everything in `frontier` had ended by then. Later frontiers can leave it out.
  void ended_by(std::uint64_t ns, Frontier frontier);

  /// The stream's entries, of which tick t is number t - 1.
  const std::vector<Enqueued>& entries(Id stream) const { return entries_.at(stream); }

  bool has_used(std::uint32_t thread, Id stream) const {
    return users_.count({thread, stream}) != 0;
  }

  bool is_known_to_have_ended(Position position) const { return order_.has_ended(position); }

  /// The work with this call's correlation id.
  Enqueued work_of(const ApiCall& call);

 private:
  struct Ending {
    std::uint64_t ns;
    Frontier frontier;
    bool operator<(const Ending& other) const { return ns > other.ns; }
  };

  Id add_stream(StreamKind kind, std::uint32_t context);

  std::vector<const Work*> by_correlation_;
  std::size_t search_from_ = 0;
  StreamOrder order_;
  std::set<std::pair<std::uint32_t, Id>> users_;
  std::unordered_map<std::uint64_t, Id> streams_;
  std::vector<std::vector<Enqueued>> entries_ = {{}};
  std::priority_queue<Ending> endings_;
};

}  // namespace jx
