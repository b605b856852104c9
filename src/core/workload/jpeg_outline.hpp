#pragma once

#include <string_view>

namespace jx {

/// What stb does not tell of a JPEG file: it pads a truncated one and ignores Exif.
struct JpegOutline {
  bool whole = false;
  int orientation = 1;  ///< Exif's, from 1 to 8.
};

JpegOutline outline_jpeg(std::string_view file);

}  // namespace jx
