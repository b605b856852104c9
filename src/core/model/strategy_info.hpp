#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/model/device_traits.hpp"

namespace jx {

/// What a strategy puts in the stream between the kernel and the CPU's read.
enum class Crossing {
  None,        ///< The kernel writes where the CPU reads.
  Copy,        ///< One DMA transfer.
  StagedCopy,  ///< Through the driver's own buffer. Events cannot tell staging from transfer.
  Handover,    ///< The same memory changes sides, by an attach or a prefetch.
};

template <>
struct EnumNames<Crossing> {
  static constexpr const char* kWhat = "crossing";
  static std::vector<std::string> names() { return {"none", "copy", "staged-copy", "handover"}; }
};

inline bool is_copy(Crossing crossing) {
  return crossing == Crossing::Copy || crossing == Crossing::StagedCopy;
}

enum class Needs {
  Nothing,
  MappedMemory,
  HostRegister,
  ManagedMemory,
  ConcurrentManagedAccess,
  PageableMemoryAccess,
};

/// What is known of a strategy without CUDA.
struct StrategyInfo {
  std::string name;
  Crossing crossing;
  Needs needs;
  /// Whether its use slows the whole process for good. After one attach, CUDA 13 on an H100 took
  /// 50 us longer over every later frame, in any stream and with the memory freed.
  bool lingers;
  std::string hazard;

  bool attaches() const { return crossing == Crossing::Handover && needs == Needs::ManagedMemory; }
};

const std::vector<StrategyInfo>& all_strategies();
std::vector<std::string> strategy_names();

/// In any letter case. Throws InputError for an unknown name.
const StrategyInfo& find_strategy(const std::string& name);

/// Why this device cannot meet `needs` for a buffer of `bytes`; nothing if it can.
std::optional<std::string> why_unsupported(Needs needs, const DeviceTraits& device,
                                           std::uint64_t bytes);

}  // namespace jx
