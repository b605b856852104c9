#pragma once

#include <string>
#include <unordered_map>

#include "guest/watch/elf_sections.hpp"

namespace jx {

using ParameterSizes = std::vector<std::uint32_t>;

struct CubinParameters {
  ParameterSizes sizes;
  std::vector<std::uint32_t> offsets;  ///< In constant bank 0, where the kernel's code finds them.
};

/// It refers to the cubin's own bytes.
struct CubinFunction {
  std::string_view name;
  unsigned architecture = 0;  ///< 87 for sm_87.
  std::optional<CubinParameters> parameters;
  std::string_view code;
};

/// Takes any bytes, and reads only what adds up.
std::vector<CubinFunction> functions_in(std::string_view cubin);

/// The sizes of kernels' parameters, from the modules that the driver loads. Before CUDA 12.4 it
/// cannot be asked, and a launch's list of parameters does not say where it ends.
class CubinIndex {
 public:
  void add(std::string_view cubin);

  /// Null for a kernel that no module describes. If several have its name, what is safe for all.
  const ParameterSizes* sizes_of(const std::string& kernel) const;

 private:
  std::unordered_map<std::string, std::optional<ParameterSizes>> sizes_;
};

}  // namespace jx
