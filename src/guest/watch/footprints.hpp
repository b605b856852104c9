#pragma once

#include <memory>

#include "core/graph/frontier.hpp"
#include "guest/watch/launch.hpp"
#include "guest/watch/stores.hpp"

namespace jx {

/// The stores after one pointer, which a launch may have been given in several slots.
struct SlotStores {
  std::vector<Pointer::Slot> slots;
  /// The launch's `addresses`, if the stores hold only for those; otherwise 0.
  std::uint64_t only_for = 0;
  std::shared_ptr<const Stores> stores;
};

using Footprint = std::vector<SlotStores>;

/// The memory after one pointer, as far as the launch's next or the allocation's end.
struct Window {
  std::vector<Pointer::Slot> slots;
  Id buffer = 0;
  Address on_device = 0;
  bool is_operand = false;
  std::size_t element = 0;
  std::vector<SampledRows> rows;

  std::size_t bytes() const;
};

/// One launch whose memory is compared before and after it.
struct Observation {
  std::uint64_t signature = 0;
  std::uint64_t addresses = 0;
  Kernel* kernel = nullptr;
  Id stream = 0;
  Position position;  ///< The launch's, once it has one.
  std::vector<Window> windows;
  bool is_spoiled = false;  ///< Something other than the launch may have made a change.
  Footprint seen;

  /// Of one snapshot, which has each window's rows in turn.
  std::size_t bytes() const;
};

/// What the program's kernels have been seen to write.
class Footprints {
 public:
  /// Whether there is more to learn from a launch like this one in this stream.
  bool wants(const Launch& launch, Id stream) const;

  /// Null if the launch has nothing to look at, or if two snapshots would take over `room` bytes.
  std::shared_ptr<Observation> plan(const Launch& launch, Id stream, const AddressSpace& space,
                                    std::size_t room);

  /// Fills in what was seen, from the two snapshots.
  void learn(Observation& observation, const std::uint8_t* before, const std::uint8_t* after);

  /// For each of the launch's pointers, what it is known to write there, or null. `own` is the
  /// observation of this very launch, if there is one.
  std::vector<std::shared_ptr<const Stores>> stores_of(const Launch& launch,
                                                       const Observation* own) const;

  /// Whether the kernel has shown that it adds an offset to its pointers.
  bool uses_offsets(const Kernel* kernel) const;

  /// Keeps track of whether the launch's kernel is given the same pointers with other scalars.
  void note_launch(const Launch& launch);

 private:
  struct OfSignature {
    Footprint footprint;
    std::vector<Id> streams;  ///< Of each observation.
    bool wanders = false;     ///< Its launches write in different places.
  };

  struct OfKernel {
    std::uint32_t observations = 0;
    std::uint32_t seen_once = 0;  ///< Signatures.
    bool uses_offsets = false;
    Footprint outputs;  ///< Which pointers a library's kernel stores through, with no extent.
    std::map<std::pair<Pointer::Slot, Address>, std::uint64_t> signatures;
  };

  void count_observation(std::uint64_t signature, const Kernel* kernel, Id stream);
  void remember(const Observation& observation, const SlotStores& seen);

  std::unordered_map<std::uint64_t, OfSignature> signatures_;
  std::unordered_map<const Kernel*, OfKernel> kernels_;
};

}  // namespace jx
