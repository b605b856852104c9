#include "core/workload/tensor.hpp"

#include <array>
#include <cmath>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "core/workload/image_file.hpp"
#include "core/workload/ring.hpp"
#include "core/workload/simd.hpp"

namespace jx {
namespace {

struct ElementInfo {
  const char* name;
  std::size_t bytes;
};

constexpr std::array<ElementInfo, 8> kElements = {{{"float32", 4},
                                                   {"float16", 2},
                                                   {"bfloat16", 2},
                                                   {"int8", 1},
                                                   {"uint8", 1},
                                                   {"int32", 4},
                                                   {"int64", 8},
                                                   {"bool", 1}}};

/// Scaling by 2^112 moves the exponent from one bias to the other, subnormal numbers included.
Floats from_halves(Uint32s halves) {
  const Uint32s shifted = (halves & 0x7fffU) << 13U;
  const Floats scaled = load_vector<Floats>(&shifted) * 0x1p112F;
  const Uint32s size =
      shifted >= 0x0f800000U ? shifted | 0x7f800000U : load_vector<Uint32s>(&scaled);
  const Uint32s bits = size | (halves & 0x8000U) << 16U;
  return load_vector<Floats>(&bits);
}

Floats from_bfloats(Uint32s halves) {
  const Uint32s bits = halves << 16U;
  return load_vector<Floats>(&bits);
}

template <Floats (*widen)(Uint32s)>
void widen_all(const std::uint16_t* from, std::size_t count, float* to) {
  std::size_t at = 0;
  for (; at + 2 * kFloatsPerVector <= count; at += 2 * kFloatsPerVector) {
    const auto pairs = load_vector<Uint32s>(from + at);
    const Floats even = widen(pairs & 0xffffU);
    const Floats odd = widen(pairs >> 16U);
    store_vector(to + at, Floats{even[0], odd[0], even[1], odd[1]});
    store_vector(to + at + kFloatsPerVector, Floats{even[2], odd[2], even[3], odd[3]});
  }
  for (; at < count; ++at) to[at] = widen(Uint32s{} + load_vector<std::uint16_t>(from + at))[0];
}

template <class From, class To>
void cast_all(const void* from, std::size_t count, To* to) {
  const auto* items = static_cast<const From*>(from);
  for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<To>(items[i]);
}

void narrow_int64(const std::uint64_t* wide, std::size_t count, std::uint8_t* labels) {
  std::size_t at = 0;
  for (; at + 8 <= count; at += 8) {
    const auto pair = [&](std::size_t i) {
      return (load_vector<Uint64s>(wide + at + i) & 0xffU) << (8 * i);
    };
    const Uint64s even_and_odd = pair(0) | pair(2) | pair(4) | pair(6);
    store_vector<std::uint64_t>(labels + at, even_and_odd[0] | even_and_odd[1] << 8U);
  }
  cast_all<std::uint64_t>(wide + at, count - at, labels + at);
}

/// Stores a level from 0 to 255, as a share of 255 in a real type. Returns the next address.
unsigned char* store_level(std::uint8_t level, Element element, unsigned char* to) {
  const float share = static_cast<float>(level) / 255;
  std::uint64_t bits = is_real(element) ? load_vector<std::uint32_t>(&share) : level;
  // No level is a subnormal half, so rounding and a change of bias are all that it needs.
  if (element == Element::Float16 && level != 0) bits = (bits + 0x1000U - (112U << 23U)) >> 13U;
  if (element == Element::BFloat16) bits = (bits + 0x8000U) >> 16U;
  if (element == Element::Int8) bits /= 2;
  if (element == Element::Bool) bits /= 128;
  std::memcpy(to, &bits, bytes_of(element));
  return to + bytes_of(element);
}

}  // namespace

std::string format_dimensions(const Dimensions& shape) {
  std::vector<std::string> sides;
  sides.reserve(shape.size());
  for (const std::int64_t side : shape) sides.push_back(side < 0 ? "?" : std::to_string(side));
  return sides.empty() ? "scalar" : join(sides, "x");
}

std::string describe(const Tensor& tensor) {
  return strf("{} ({} {})", tensor.name, format_dimensions(tensor.shape), tensor.type);
}

std::optional<Element> element_of(const Tensor& tensor) {
  for (std::size_t i = 0; i < kElements.size(); ++i) {
    if (tensor.type == kElements[i].name) return static_cast<Element>(i);
  }
  return std::nullopt;
}

std::size_t bytes_of(Element element) {
  return kElements.at(static_cast<std::size_t>(element)).bytes;
}

bool is_real(Element element) {
  return element <= Element::BFloat16;
}

std::optional<Raster> picture_in(const Tensor& input) {
  constexpr std::int64_t kShortestSide = 8;
  if (input.shape.size() < 3 || !input.is_linear || !element_of(input)) return std::nullopt;
  const auto* last_three = &input.shape[input.shape.size() - 3];
  for (const bool channels_last : {false, true}) {
    const std::int64_t channels = last_three[channels_last ? 2 : 0];
    const std::int64_t height = last_three[channels_last ? 0 : 1];
    const std::int64_t width = last_three[channels_last ? 1 : 2];
    if ((channels == 1 || channels == 3 || channels == 4) &&
        std::min(width, height) >= kShortestSide && std::max(width, height) <= kLongestSide) {
      return Raster{{static_cast<int>(width), static_cast<int>(height)},
                    static_cast<int>(channels),
                    channels_last};
    }
  }
  return std::nullopt;
}

std::optional<Size2d> picture_size(const std::vector<Tensor>& inputs) {
  for (const Tensor& input : inputs) {
    if (const auto picture = picture_in(input)) return picture->size;
  }
  return std::nullopt;
}

void fill_input(const Tensor& input, const Image& image, int slot, void* data) {
  std::memset(data, 0, input.bytes);
  const std::optional<Element> element = element_of(input);
  if (!element) return;
  auto* next = static_cast<unsigned char*>(data);
  const std::size_t count = input.bytes / bytes_of(*element);
  const std::optional<Raster> picture = picture_in(input);
  if (!picture) {
    Random random(static_cast<std::uint64_t>(slot));
    for (std::size_t i = 0; is_real(*element) && i < count; ++i) {
      next = store_level(static_cast<std::uint8_t>(random.next()), *element, next);
    }
    return;
  }
  const std::size_t pixels = picture->size.area();
  const auto channels = static_cast<std::size_t>(picture->channels);
  std::vector<std::uint8_t> rgb(3 * pixels);
  copy_image_for_slot(resized(image, picture->size), slot, rgb.data());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t pixel = (picture->channels_last ? i / channels : i) % pixels;
    const std::size_t channel = (picture->channels_last ? i : i / pixels) % channels;
    next = store_level(channel < 3 ? rgb[3 * pixel + channel] : 255, *element, next);
  }
}

void to_floats(const void* from, Element element, std::size_t count, float* to) {
  switch (element) {
    case Element::Float32:
      return cast_all<float>(from, count, to);
    case Element::Float16:
      return widen_all<from_halves>(static_cast<const std::uint16_t*>(from), count, to);
    case Element::BFloat16:
      return widen_all<from_bfloats>(static_cast<const std::uint16_t*>(from), count, to);
    case Element::Int8:
      return cast_all<std::int8_t>(from, count, to);
    case Element::Uint8:
    case Element::Bool:
      return cast_all<std::uint8_t>(from, count, to);
    case Element::Int32:
      return cast_all<std::int32_t>(from, count, to);
    case Element::Int64:
      return cast_all<std::int64_t>(from, count, to);
  }
}

void to_labels(const void* from, Element element, std::size_t count, std::uint8_t* to) {
  if (element == Element::Int64) {
    narrow_int64(static_cast<const std::uint64_t*>(from), count, to);
  } else if (element == Element::Int32) {
    cast_all<std::uint32_t>(from, count, to);
  } else {
    std::memcpy(to, from, count);
  }
}

}  // namespace jx
