#pragma once

#include <string>
#include <vector>

#include "guest/guard/address_range.hpp"

namespace jx::inject {

/// A program or a library as it was mapped. It may have been unloaded since.
struct Module {
  std::string path;
  Address base = 0;
  AddressRange range = {};
  Address unwind_index = 0;  ///< Its .eh_frame_hdr, or 0.
};

/// A copy of the loader's list. Only the sampler's thread uses it.
class Modules {
 public:
  Modules();

  /// Returns whether anything has been loaded or unloaded since the last time. It takes the lock of
  /// the loader's list for a moment, and never the lock that dlopen holds round constructors.
  bool refresh();

  const Module* around(Address address) const;

 private:
  std::vector<Module> modules_;  // They are sorted by address.
  unsigned long long changes_ = 0;
};

}  // namespace jx::inject
