#include "cli/command.hpp"

#include "base/units.hpp"

namespace jx {

std::function<int(const std::string&)> integer_in(int low, int high) {
  return [=](const std::string& text) { return static_cast<int>(parse_integer(text, low, high)); };
}

std::function<double(const std::string&)> seconds_in(double low_us, double high_us) {
  return [=](const std::string& text) {
    const bool has_unit = text.find_first_not_of("0123456789.-") != std::string::npos;
    return parse_duration_us(has_unit ? text : text + "s", low_us, high_us);
  };
}

}  // namespace jx
