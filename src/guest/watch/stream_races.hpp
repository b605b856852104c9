#pragma once

#include <deque>

#include "core/graph/stream_order.hpp"
#include "guest/watch/judge.hpp"
#include "guest/watch/uses.hpp"

namespace jx {

/// What comes with a call's operations, for the search for races.
struct WorkNotes {
  /// For a graph, the operations again, in a form that can be kept.
  std::shared_ptr<const Operations> graph;
  std::shared_ptr<Observation> observation;
};

/// Finds the races between streams that have a kernel or a stream-ordered free on one side.
///
/// Work that is ordered after all other work can race only with what comes later. It is kept as it
/// came, and looked into only if another stream gets work before the host has waited for it.
class StreamRaces {
 public:
  StreamRaces(const StreamOrder& order, const AddressSpace& space, Judge& judge, HazardLog& log)
      : order_(order), space_(space), judge_(judge), log_(log) {}

  /// For a call that has just taken its turn in the graph.
  void add(const Hold& call, const Operations& operations, const WorkNotes& notes);

  /// For a stream-ordered free, which has taken a turn. What uses the memory and is not ordered
  /// before the free races with it, and with the memory's next owner.
  void add_free(const Call& call, Position position, const Allocation& buffer);

  void note_allocation(const Allocation& buffer);
  void forget(Id buffer) { buffers_.erase(buffer); }
  void forget(Id buffer, AddressRange range);

  /// The last piece of work in each stream but this one, where `before` does not cover it and the
  /// host has not waited for it.
  std::vector<Position> work_beside(Id stream, const Frontier& before) const;

  /// The stream's last piece of work, unless the host has waited for it.
  std::optional<Position> unawaited_end_of(Id stream) const;

  // These are as in Footprints, for work that is about to be enqueued.
  bool wants(const Operations& operations, bool is_graph, Id stream) const;
  std::shared_ptr<Observation> plan(const Operations& operations, bool is_graph, Id stream,
                                    std::size_t room);
  void learn(Observation& observation, const std::uint8_t* before, const std::uint8_t* after);

  /// Each says that a change need not be the observed launch's.
  void spoil_all();
  void note_host_write(Id buffer);

 private:
  struct Work {
    Position position;
    std::uint64_t serial = 0;
    EarlierCall by;
    WorkNotes notes;
    Operations operations;  ///< None for a graph.
  };

  /// One stream's uses of one allocation, oldest first.
  struct StreamUses {
    Id stream = 0;
    std::vector<Use> writes;
    std::vector<Use> others;
    std::uint64_t last_tick = 0;
    // Each of these is 0 once it has been counted.
    std::uint64_t unseen_tick = 0;     ///< Of the last use that `may_write_unseen`.
    std::uint64_t forgotten_tick = 0;  ///< Of the last use that was dropped.
  };
  using BufferUses = std::vector<StreamUses>;

  bool has_work_beside(Id stream) const;
  void keep(const Work& work, const Operations& operations);
  void look_into_kept();
  void look_into(const Work& work, const Operations& operations, bool has_company);
  void look_into_kernels(const Work& work, const Operations& operations, bool has_company);
  void note_code(const Operations& operations, Position position);
  bool may_order_themselves(Id stream, Id other_stream) const;
  void add_use(Id stream, const Allocation& buffer, Use use, bool has_company);
  void count_gaps_beside(Id stream, const Use& use, StreamUses& others);
  void count_unknown(Position kernel);
  void compare(Id stream, const Allocation& buffer, const Use& use, Id other_stream,
               const std::vector<Use>& others);

  const StreamOrder& order_;
  const AddressSpace& space_;
  Judge& judge_;
  HazardLog& log_;
  Footprints footprints_;

  std::vector<std::shared_ptr<Observation>> observations_;  // that have not been learnt from
  Frontier polling_;        // the last kernel in each stream that may wait for a flag
  Frontier atomic_;         // and the last with atomics
  Frontier counted_;        // and the last that was counted for its unknown stores
  Frontier latest_;         // the last piece of work in each stream
  std::vector<Work> kept_;  // a ring, all in one stream, whose entries keep their memory
  Operations unpacked_ = Operations(1);
  std::size_t kept_count_ = 0;
  Position last_kept_;
  std::unordered_map<Id, BufferUses> buffers_;
  std::deque<std::pair<AddressRange, BufferUses>> freed_;
  std::uint64_t last_unknown_ = 0;
};

}  // namespace jx
