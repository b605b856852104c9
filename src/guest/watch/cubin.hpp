#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace jx {

using ParameterSizes = std::vector<std::uint32_t>;

/// The sizes of kernels' parameters, from the modules that the driver loads. Before CUDA 12.4 it
/// cannot be asked, and a launch's list of parameters does not say where it ends.
class CubinIndex {
 public:
  /// Takes any bytes, and reads only what adds up.
  void add(std::string_view cubin);

  /// Null for a kernel that no module describes. If several have its name, what is safe for all.
  const ParameterSizes* sizes_of(const std::string& kernel) const;

 private:
  std::unordered_map<std::string, std::optional<ParameterSizes>> sizes_;
};

}  // namespace jx
