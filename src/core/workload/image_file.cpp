#include "core/workload/image_file.hpp"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/os/memory.hpp"
#include "base/text.hpp"
#include "core/workload/image_outline.hpp"
#include "core/workload/pnm.hpp"

namespace jx {
namespace {

/// A picture of `size` whose pixel (x, y) is the source's pixel `from(x, y)`.
template <class From>
Image remapped(const Image& source, Size2d size, From from) {
  Image image{size, std::vector<std::uint8_t>(3 * size.area())};
  auto out = image.rgb.begin();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const std::pair<int, int> at = from(x, y);
      const std::ptrdiff_t pixel = std::ptrdiff_t{at.second} * source.size.width + at.first;
      out = std::copy_n(source.rgb.begin() + 3 * pixel, 3, out);
    }
  }
  return image;
}

Image upright(Image image, int orientation) {
  if (orientation == 1) return image;
  const bool transposed = orientation >= 5;
  const bool mirrored = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool flipped = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const Size2d stored = image.size;
  return remapped(image, transposed ? Size2d{stored.height, stored.width} : stored,
                  [&](int x, int y) {
                    if (transposed) std::swap(x, y);
                    return std::make_pair(mirrored ? stored.width - 1 - x : x,
                                          flipped ? stored.height - 1 - y : y);
                  });
}

/// `most_pixels` is what the file can hold at its format's best compression. A header that promises
/// more is wrong, and stb would fill the gap.
Image decode_with_stb(std::string_view file, std::size_t most_pixels) {
  if (file.size() > std::numeric_limits<int>::max()) throw InputError("it is over 2 GiB");
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  const auto length = static_cast<int>(file.size());
  Size2d size;
  int channels = 0;
  if (stbi_info_from_memory(bytes, length, &size.width, &size.height, &channels) == 0) {
    throw InputError("its header is damaged, or of a kind or size that cannot be read");
  }
  if (std::max(size.width, size.height) > kLongestSide) {
    throw InputError(
        strf("it is {}, and the longest side is {} pixels", format_size2d(size), kLongestSide));
  }
  if (size.area() > most_pixels) {
    throw InputError(
        strf("its header promises {} pixels, more than the file holds", format_size2d(size)));
  }
  constexpr std::size_t kDecodingBytesPerPixel = 16;
  require_memory(size.area() * kDecodingBytesPerPixel, available_host_bytes(), "memory");
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(bytes, length, &size.width, &size.height, &channels, 3),
      &stbi_image_free);
  if (!pixels) {
    const char* reason = stbi_failure_reason();
    throw InputError(strf("it is damaged ({})", reason != nullptr ? reason : "no cause given"));
  }
  return {size, {pixels.get(), pixels.get() + 3 * size.area()}};
}

void append_to_string(void* out, void* data, int length) {
  static_cast<std::string*>(out)->append(static_cast<char*>(data),
                                         static_cast<std::size_t>(length));
}

/// A webcam's frames leave out the standard's Huffman tables, which are those that stb writes. A
/// file's own come later, and replace them.
std::string with_standard_tables(std::string_view jpeg) {
  const std::array<std::uint8_t, 3> pixel{};
  std::string sample;
  stbi_write_jpg_to_func(append_to_string, &sample, 1, 1, 3, pixel.data(), 90);
  return std::string(jpeg).insert(2, outline_jpeg(sample).huffman_tables);
}

}  // namespace

Image decode_image(std::string_view file) {
  if (file.empty()) throw InputError("the file is empty");
  if (is_pnm(file)) return decode_pnm(file);
  if (starts_with(file, "\x89PNG")) {
    const ImageOutline outline = outline_png(file);
    if (!outline.whole) throw InputError("it is a truncated PNG file");
    constexpr std::size_t kMostPixelsPerByte = 8300;  // 1-bit pixels, deflated 1032 to 1
    return upright(decode_with_stb(file, file.size() * kMostPixelsPerByte), outline.orientation);
  }
  if (starts_with(file, "\xff\xd8")) {
    const ImageOutline outline = outline_jpeg(file);
    if (!outline.whole) throw InputError("it is a truncated JPEG file");
    constexpr std::size_t kMostPixelsPerByte = 512;  // a bit for each 8x8 block
    return upright(decode_with_stb(with_standard_tables(file), file.size() * kMostPixelsPerByte),
                   outline.orientation);
  }
  throw InputError("it is not a PNG, JPEG, PPM or PGM file");
}

std::string encode_png(const Image& image) {
  std::string file;
  if (stbi_write_png_to_func(append_to_string, &file, image.size.width, image.size.height, 3,
                             image.rgb.data(), 3 * image.size.width) == 0) {
    throw Error(Exit::RunFailed, "out of memory while encoding a PNG file");
  }
  return file;
}

Image resized(const Image& image, Size2d size) {
  return remapped(image, size, [&](int x, int y) {
    return std::make_pair((2 * x + 1) * image.size.width / (2 * size.width),
                          (2 * y + 1) * image.size.height / (2 * size.height));
  });
}

}  // namespace jx
