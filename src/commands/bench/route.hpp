#pragma once

#include "core/model/strategy_info.hpp"
#include "output/report/bench_config.hpp"

namespace jx {

/// One way from logits to a mask on the CPU, which is one row of a report.
struct Route {
  std::string strategy;
  Payload payload = Payload::Uint8;
  Postprocess postprocess = Postprocess::Fused;
  int in_flight = 1;
  bool graph = false;
  bool bound = false;  ///< The network writes its outputs straight into the strategy's memory.

  /// "pinned/mask", then each option that is not the default: "pinned/rle/separate/graph".
  std::string id() const;
};

/// Each payload by each strategy, and in each way to post-process where that makes a difference.
/// Outputs that cross as they are, with no copy, are also bound where the network allows that.
std::vector<Route> routes_of(const BenchConfig& config);

/// Why this device cannot take the route; nothing if it can.
std::optional<std::string> why_unsupported(const Route& route, const Shape& shape,
                                           const DeviceTraits& device);

}  // namespace jx
