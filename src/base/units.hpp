#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace jx {

constexpr std::uint64_t kKiB = 1024;
constexpr std::uint64_t kMiB = 1024 * kKiB;
constexpr std::uint64_t kGiB = 1024 * kMiB;

struct Size2d {
  int width = 0;
  int height = 0;

  std::size_t area() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }
  bool operator==(const Size2d& other) const {
    return width == other.width && height == other.height;
  }
  bool operator!=(const Size2d& other) const { return !(*this == other); }
};

// Each parser throws an InputError that quotes the text and says what was expected.

long long parse_integer(std::string_view text, long long low, long long high);
double parse_number(std::string_view text, double low, double high);

/// "40ms", "0.04s" or "250us". Only zero needs no unit: a bare 40 could be either.
double parse_duration_us(std::string_view text, double low_us, double high_us);

/// "2MiB", "2 MB" or "2097152". MB is a million bytes.
std::uint64_t parse_bytes(std::string_view text, std::uint64_t low, std::uint64_t high);

/// "5%" or "5". A bare number below 1 is refused, since 0.05 could mean either.
double parse_percent(std::string_view text, double low, double high);

/// "1920x1080".
Size2d parse_size2d(std::string_view text, int longest_side);

/// Three significant digits: "42.4 us", "40.3 ms".
std::string format_duration(double us);
/// "11.2 fps".
std::string format_rate(double fps);
/// The change is signed: "+4.2%", "-31%".
std::string format_change(double percent);
std::string format_bytes(std::uint64_t bytes);
std::string format_size2d(Size2d size);

}  // namespace jx
