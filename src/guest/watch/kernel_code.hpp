#pragma once

#include <set>

#include "guest/watch/cubin.hpp"

namespace jx {

/// What a kernel's machine code shows.
struct KernelCode {
  bool has_atomics = false;  ///< On global memory.
  bool polls = false;        ///< It has a volatile or an acquiring load, as a wait for a flag does.
  /// It may load several pointers and use only one, as for an array in its parameters.
  bool chooses = false;
  /// The words that it loads, each as a parameter's number and an offset in that.
  std::set<std::pair<std::uint32_t, std::uint32_t>> loaded;
};

inline bool can_read_code_for(unsigned architecture) {
  return architecture >= 70 && architecture < 130;
}

/// Nothing for another architecture, or for a kernel that calls code which is not in its section.
std::optional<KernelCode> read_kernel_code(const CubinFunction& function);

/// The cubins that are not compressed, in one fat binary or in several that follow each other.
std::vector<std::string_view> cubins_in(std::string_view fat_binaries);

}  // namespace jx
