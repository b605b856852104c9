#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/model/recording.hpp"

namespace jx {

/// Without debug information, the file is empty. Without symbols, so is the function.
struct SourcePlace {
  std::string function;  ///< Mangled, where the compiler kept that name.
  std::string file = {};
  std::uint32_t line = 0;
};

/// Looks return addresses up in their modules' files, with libdw.
class SourceLookup {
 public:
  SourceLookup();
  ~SourceLookup();

  /// The functions that are inlined at the frame's address, innermost first. There is always one.
  const std::vector<SourcePlace>& places_of(const NativeFrame& frame);

 private:
  class Module;

  std::map<std::string, std::unique_ptr<Module>> modules_;
  std::map<std::pair<const Module*, std::uint64_t>, std::vector<SourcePlace>> places_;
};

}  // namespace jx
