#include "core/workload/pnm.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr const char* kBlank = " \t\r\n\v\f";

/// Consumes blanks, comments and one decimal number.
int take_number(std::string_view& text, const char* what, int low, int high) {
  const auto skip_to = [&](std::size_t at) { text.remove_prefix(std::min(at, text.size())); };
  skip_to(text.find_first_not_of(kBlank));
  while (!text.empty() && text[0] == '#') {
    skip_to(text.find_first_of("\r\n"));
    skip_to(text.find_first_not_of(kBlank));
  }
  if (text.empty()) throw InputError(strf("it is truncated where {} should be", what));
  long long value = 0;
  std::size_t length = 0;
  for (; length < text.size() && text[length] >= '0' && text[length] <= '9'; ++length) {
    value = std::min(value * 10 + (text[length] - '0'), high + 1LL);
  }
  if (length == 0 || value < low || value > high) {
    throw InputError(strf("{} must be a number from {} to {}", what, low, high));
  }
  skip_to(length);
  return static_cast<int>(value);
}

}  // namespace

bool is_pnm(std::string_view file) {
  return file.size() >= 2 && file[0] == 'P' &&
         std::string_view("2356").find(file[1]) != std::string_view::npos;
}

Image decode_pnm(std::string_view file) {
  const bool plain = file[1] == '2' || file[1] == '3';
  const std::size_t channels = file[1] == '3' || file[1] == '6' ? 3 : 1;
  file.remove_prefix(2);
  Image image;
  image.size.width = take_number(file, "the width", 1, kLongestSide);
  image.size.height = take_number(file, "the height", 1, kLongestSide);
  const int white = take_number(file, "the largest value", 1, 65535);

  const std::size_t samples = image.size.area() * channels;
  const std::size_t sample_bytes = plain || white > 255 ? 2 : 1;
  const std::size_t least_bytes = samples * sample_bytes + (plain ? 0 : 1);
  if (file.size() < least_bytes) {
    throw InputError(strf("it is truncated: its header promises {} pixels, more than it holds",
                          format_size2d(image.size)));
  }
  if (!plain) {
    // One blank ends the header, but a program in Windows' text mode writes two.
    file.remove_prefix(file.size() == least_bytes + 1 && file.substr(0, 2) == "\r\n" ? 2 : 1);
  }
  image.rgb.resize(3 * image.size.area());
  auto out = image.rgb.begin();
  for (std::size_t i = 0; i < samples; ++i) {
    const int sample =
        plain ? take_number(file, "a pixel", 0, white)
              : static_cast<int>(unsigned_at(file, i * sample_bytes, sample_bytes, true));
    const int scaled = (std::min(sample, white) * 255 + white / 2) / white;
    out = std::fill_n(out, 3 / channels, static_cast<std::uint8_t>(scaled));
  }
  return image;
}

}  // namespace jx
