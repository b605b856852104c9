#include "commands/bench/route.hpp"

#include "base/format.hpp"
#include "core/workload/buffer_layout.hpp"

namespace jx {

std::string Route::id() const {
  std::string text = strategy + "/" + name_of(payload);
  if (postprocess != Postprocess::Fused) text += "/" + name_of(postprocess);
  if (bound) text += "/bound";
  if (in_flight > 1) text += strf("/in-flight-{}", in_flight);
  return graph ? text + "/graph" : text;
}

std::vector<Route> routes_of(const BenchConfig& config) {
  const std::vector<Postprocess> no_choice = {Postprocess::Fused};
  std::vector<Route> routes;
  for (const Payload payload : config.payloads) {
    for (const Postprocess way : argmax_on_gpu(payload) ? config.postprocess : no_choice) {
      for (const std::string& strategy : config.strategies) {
        routes.push_back({strategy, payload, way, config.in_flight, config.graph});
        if (config.can_bind() && is_unprocessed(payload) &&
            !is_copy(find_strategy(strategy).crossing)) {
          routes.push_back({strategy, payload, way, config.in_flight, config.graph, true});
        }
      }
    }
  }
  return routes;
}

std::optional<std::string> why_unsupported(const Route& route, const Shape& shape,
                                           const DeviceTraits& device) {
  const StrategyInfo& strategy = find_strategy(route.strategy);
  const std::uint64_t bytes =
      buffer_bytes(route.payload, shape) * static_cast<std::uint64_t>(route.in_flight);
  if (auto reason = why_unsupported(strategy.needs, device, bytes)) return reason;
  const bool stays_global =
      strategy.needs == Needs::ManagedMemory && strategy.crossing == Crossing::None;
  if (stays_global && route.in_flight > 1 && !device.concurrent_managed_access) {
    return "reading it while another frame runs would crash (concurrentManagedAccess is 0)";
  }
  return std::nullopt;
}

}  // namespace jx
