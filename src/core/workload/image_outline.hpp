#pragma once

#include <string_view>

namespace jx {

/// What stb does not tell of a file: it pads a truncated JPEG, and ignores Exif.
struct ImageOutline {
  bool whole = false;
  int orientation = 1;              ///< Exif's, from 1 to 8.
  std::string_view huffman_tables;  ///< A JPEG's last segment of them, with its marker.
};

ImageOutline outline_jpeg(std::string_view file);
ImageOutline outline_png(std::string_view file);

}  // namespace jx
