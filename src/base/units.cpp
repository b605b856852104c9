#include "base/units.hpp"

#include <cmath>
#include <cstdlib>
#include <map>
#include <optional>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

struct Quantity {
  double number;
  std::string unit;
};

/// Plain decimals only: strtod alone would also take "nan", "inf" and hexadecimal.
std::optional<Quantity> read_quantity(std::string_view text) {
  const std::string clean = lower(trim(text));
  const std::string digits = clean.substr(0, clean.find_first_not_of("0123456789.+-e"));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  if (end == digits.c_str()) return std::nullopt;
  return Quantity{number, trim(clean.substr(static_cast<std::size_t>(end - digits.c_str())))};
}

double scaled(std::string_view text, const std::map<std::string, double>& units,
              std::string_view expected) {
  if (const auto quantity = read_quantity(text)) {
    const auto unit = units.find(quantity->unit);
    if (unit != units.end()) return quantity->number * unit->second;
    if (quantity->number == 0 && quantity->unit.empty()) return 0;
  }
  throw InputError(strf("'{}' is not {}", text, expected));
}

[[noreturn]] void out_of_range(std::string_view text, const std::string& low,
                               const std::string& high) {
  throw InputError(strf("'{}' is out of range: it must be from {} to {}", text, low, high));
}

std::string three_digits(double value) {
  const double size = std::abs(value);
  return strf(size >= 99.95 ? "{:.0f}" : size >= 9.995 ? "{:.1f}" : "{:.2f}", value);
}

}  // namespace

long long parse_integer(std::string_view text, long long low, long long high) {
  const double value = scaled(text, {{"", 1}}, "a whole number");
  if (value != std::floor(value)) throw InputError(strf("'{}' is not a whole number", text));
  if (value < static_cast<double>(low) || value > static_cast<double>(high)) {
    out_of_range(text, std::to_string(low), std::to_string(high));
  }
  return static_cast<long long>(value);
}

double parse_number(std::string_view text, double low, double high) {
  const double value = scaled(text, {{"", 1}}, "a number");
  if (value < low || value > high) out_of_range(text, strf("{:g}", low), strf("{:g}", high));
  return value;
}

double parse_duration_us(std::string_view text, double low_us, double high_us) {
  const double us = scaled(
      text, {{"ns", 1e-3}, {"us", 1}, {"µs", 1}, {"μs", 1}, {"ms", 1e3}, {"s", 1e6}, {"min", 6e7}},
      "a duration such as 40ms or 0.04s");
  if (us < low_us || us > high_us) {
    out_of_range(text, format_duration(low_us), format_duration(high_us));
  }
  return us;
}

std::uint64_t parse_bytes(std::string_view text, std::uint64_t low, std::uint64_t high) {
  const double bytes = scaled(text,
                              {{"", 1},
                               {"b", 1},
                               {"kb", 1e3},
                               {"mb", 1e6},
                               {"gb", 1e9},
                               {"kib", static_cast<double>(kKiB)},
                               {"mib", static_cast<double>(kMiB)},
                               {"gib", static_cast<double>(kGiB)}},
                              "a size such as 2MiB, 2 MB or 2097152");
  if (bytes < static_cast<double>(low) || bytes > static_cast<double>(high)) {
    out_of_range(text, format_bytes(low), format_bytes(high));
  }
  if (std::abs(bytes - std::round(bytes)) > 1e-3) {
    throw InputError(strf("'{}' is not a whole number of bytes", text));
  }
  return static_cast<std::uint64_t>(std::llround(bytes));
}

double parse_percent(std::string_view text, double low, double high) {
  const double percent = scaled(text, {{"", 1}, {"%", 1}}, "a percentage such as 5%");
  if (percent > 0 && percent < 1 && !ends_with(trim(text), "%")) {
    throw InputError(strf("'{}' is ambiguous: write {:g}% or {:g}%", text, 100 * percent, percent));
  }
  if (percent < low || percent > high) out_of_range(text, strf("{:g}%", low), strf("{:g}%", high));
  return percent;
}

Size2d parse_size2d(std::string_view text, int longest_side) {
  std::string clean = lower(text);
  const std::string_view times = "×";
  if (const std::size_t at = clean.find(times); at != std::string::npos) {
    clean.replace(at, times.size(), "x");
  }
  const std::vector<std::string> sides = split(clean, 'x');
  if (sides.size() != 2) throw InputError(strf("'{}' is not a size such as 1920x1080", text));
  const auto side = [&](const char* name, const std::string& digits) {
    return naming(name, [&] { return static_cast<int>(parse_integer(digits, 1, longest_side)); });
  };
  return {side("width", sides[0]), side("height", sides[1])};
}

std::string format_duration(double us) {
  if (us == 0) return "0";
  if (std::abs(us) < 9.95) return strf("{:.1f} us", us);
  if (std::abs(us) < 999.5) return three_digits(us) + " us";
  if (std::abs(us) < 999.5e3) return three_digits(us / 1e3) + " ms";
  return three_digits(us / 1e6) + " s";
}

std::string format_rate(double fps) {
  return three_digits(fps) + " fps";
}

std::string format_change(double percent) {
  if (std::abs(percent) < 0.05) return "0.0%";
  return strf(std::abs(percent) < 19.95 ? "{:+.1f}%" : "{:+.0f}%", percent);
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < kKiB) return strf("{} B", bytes);
  const std::uint64_t unit = bytes < kMiB ? kKiB : bytes < kGiB ? kMiB : kGiB;
  return strf("{:.1f} {}", static_cast<double>(bytes) / static_cast<double>(unit),
              unit == kKiB   ? "KiB"
              : unit == kMiB ? "MiB"
                             : "GiB");
}

std::string format_size2d(Size2d size) {
  return strf("{}x{}", size.width, size.height);
}

}  // namespace jx
