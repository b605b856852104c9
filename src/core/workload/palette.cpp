#include "core/workload/palette.hpp"

#include <algorithm>

namespace jx {

Colour class_colour(std::uint8_t label) {
  static constexpr std::array<Colour, 19> kStreet = {{{128, 64, 128},
                                                      {244, 35, 232},
                                                      {70, 70, 70},
                                                      {102, 102, 156},
                                                      {190, 153, 153},
                                                      {153, 153, 153},
                                                      {250, 170, 30},
                                                      {220, 220, 0},
                                                      {107, 142, 35},
                                                      {152, 251, 152},
                                                      {70, 130, 180},
                                                      {220, 20, 60},
                                                      {255, 0, 0},
                                                      {0, 0, 142},
                                                      {0, 0, 70},
                                                      {0, 60, 100},
                                                      {0, 80, 100},
                                                      {0, 0, 230},
                                                      {119, 11, 32}}};
  if (label < kStreet.size()) return kStreet[label];
  // A step that shares no factor with 343 visits each cell of a 7x7x7 colour cube once.
  const int cell = label * 101 % 343;
  const auto level = [](int step) { return static_cast<std::uint8_t>(15 + 38 * step); };
  return {level(cell / 49), level(cell / 7 % 7), level(cell % 7)};
}

Image coloured(const Mask& mask, Size2d size) {
  Image image{size, std::vector<std::uint8_t>(3 * mask.size())};
  auto out = image.rgb.begin();
  for (const std::uint8_t label : mask) out = std::copy_n(class_colour(label).begin(), 3, out);
  return image;
}

}  // namespace jx
