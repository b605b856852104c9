#pragma once

#include <vector>

#include "guest/guard/call_stack.hpp"

namespace jx {

/// The C library's functions that look for a byte. They load whole vectors, and may start before
/// the bytes that they were given, so the address of a fault in one may be a neighbour's.
class StringFunctions {
 public:
  /// How far before: four vectors of 32 bytes.
  static constexpr std::size_t kMostEarlyBytes = 128;

  StringFunctions();

  /// It calls the loader.
  bool are_among(const CallStack& stack) const;

 private:
  std::vector<void*> starts_;
};

}  // namespace jx
