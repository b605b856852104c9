#pragma once

#include "guest/watch/address_space.hpp"
#include "guest/watch/kernel_traits.hpp"

namespace jx {

/// A word of a kernel's parameters that points into an allocation.
struct Pointer {
  /// Tells the word from the others of its launch or graph, and is the same at the next launch.
  using Slot = std::uint64_t;

  Address address = 0;                 ///< The CPU's, where the GPU has another.
  const Allocation* buffer = nullptr;  ///< It lasts only while the watcher stays locked.
  Slot slot = 0;
  Kernel* kernel = nullptr;
  ParameterWord word = {};

  /// The kernel is known to use the word: it is no padding, and no spare entry of a table.
  bool is_operand = false;
  /// Its library always writes there, so it need not be seen to.
  bool is_output = false;
  /// It may be the end of a range that the word before it begins.
  bool may_be_end = false;
  /// The kernel is given a number that may be an offset from it.
  bool may_be_base = false;
};

/// The kernels of one call: a launch's own, or all of a graph's.
struct Launch {
  std::vector<Pointer> pointers;
  /// A hash of the kernels, their grids and their scalars. A graph's has its pointers too.
  std::uint64_t signature = 0;
  std::uint64_t addresses = 0;  ///< A hash of its pointers.
  Kernel* kernel = nullptr;     ///< Null for a graph.
};

/// Leaves out the allocations that were made after the call with this serial.
Launch launch_of(const Operations& operations, bool is_graph, const AddressSpace& space,
                 std::uint64_t serial);

}  // namespace jx
