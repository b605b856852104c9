#include "cli/command.hpp"

#include "base/units.hpp"

namespace jx {

std::function<int(const std::string&)> integer_in(int low, int high) {
  return [=](const std::string& text) { return static_cast<int>(parse_integer(text, low, high)); };
}

}  // namespace jx
