#include "gpu/strategies/strategy.hpp"

#include <map>

namespace jx {

std::unique_ptr<Strategy> make_strategy(const std::string& name, std::size_t bytes) {
  static const std::map<std::string, std::unique_ptr<Strategy> (*)(std::size_t)> makers = {
#define JX_STRATEGY(symbol, name, ...) {name, make_##symbol},
#include "core/model/strategy_table.inc"
#undef JX_STRATEGY
  };
  return makers.at(name)(bytes);
}

}  // namespace jx
