#include "core/workload/image_outline.hpp"

#include "base/text.hpp"

namespace jx {
namespace {

/// Exif data is a TIFF file, whose first directory is a count and then 12 bytes for each tag.
int orientation_in(std::string_view tiff) {
  constexpr std::size_t kOrientationTag = 0x112;
  const bool big_endian = starts_with(tiff, "MM");
  const std::size_t directory = unsigned_at(tiff, 4, 4, big_endian);
  const std::size_t count = unsigned_at(tiff, directory, 2, big_endian);
  for (std::size_t i = 0, entry = directory + 2; i < count; ++i, entry += 12) {
    if (unsigned_at(tiff, entry, 2, big_endian) != kOrientationTag) continue;
    const std::size_t value = unsigned_at(tiff, entry + 8, 2, big_endian);
    if (value >= 1 && value <= 8) return static_cast<int>(value);
  }
  return 1;
}

}  // namespace

ImageOutline outline_jpeg(std::string_view file) {
  constexpr std::string_view kExif("Exif\0\0", 6);
  ImageOutline outline;
  // Segments are skipped by their length, since a thumbnail inside one has an end marker too.
  for (std::size_t at = file.find('\xff'); at < file.size() - 1; at = file.find('\xff', at)) {
    const std::size_t marker = unsigned_at(file, at + 1, 1, true);
    if (marker == 0xd9) {
      outline.whole = true;
      break;
    }
    const bool has_length = marker > 0x01 && marker != 0xff && (marker < 0xd0 || marker > 0xd8);
    const std::size_t length = has_length ? unsigned_at(file, at + 2, 2, true) : 0;
    const std::string_view segment = file.substr(at + 2, length);
    if (marker == 0xe1 && segment.size() > 8 && segment.substr(2, kExif.size()) == kExif) {
      outline.orientation = orientation_in(segment.substr(8));
    }
    if (marker == 0xc4) outline.huffman_tables = file.substr(at, 2 + length);
    at += has_length ? 2 + length : 1;
  }
  return outline;
}

/// After the signature, each chunk is a length, a name, its data and a checksum.
ImageOutline outline_png(std::string_view file) {
  ImageOutline outline;
  outline.whole = file.rfind("IEND\xae\x42\x60\x82") != std::string_view::npos;
  for (std::size_t at = 8; at + 12 <= file.size();) {
    const std::size_t length = unsigned_at(file, at, 4, true);
    if (file.substr(at + 4, 4) == "eXIf")
      outline.orientation = orientation_in(file.substr(at + 8, length));
    at += 12 + length;
  }
  return outline;
}

}  // namespace jx
