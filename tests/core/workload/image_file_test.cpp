#include "core/workload/image_file.hpp"

#include <stb_image_write.h>

#include "core/workload/scene.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

using Bytes = std::vector<std::uint8_t>;

void append(void* out, void* data, int length) {
  static_cast<std::string*>(out)->append(static_cast<char*>(data),
                                         static_cast<std::size_t>(length));
}

std::string png(int channels, const Bytes& pixel) {
  std::string file;
  stbi_write_png_to_func(append, &file, 1, 1, channels, pixel.data(), channels);
  return file;
}

/// 32x16, and black but for its top left 8x8. Its Exif block ends like a thumbnail.
std::string jpeg(int orientation) {
  Bytes grey(std::size_t{32} * 16);
  for (std::size_t i = 0; i < 64; ++i) grey[i / 8 * 32 + i % 8] = 255;
  std::string file;
  stbi_write_jpg_to_func(append, &file, 32, 16, 1, grey.data(), 95);
  std::string exif("\xff\xe1\0\x20\x45xif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0?\0\0\xff\xd9",
                   34);
  exif[exif.find('?')] = static_cast<char>(orientation);
  return file.insert(2, exif);
}

TEST(ImageFile, PngRoundTrip) {
  const Image scene = street_scene({37, 21}, 19);
  EXPECT_EQ(decode_image(encode_png(scene)).rgb, scene.rgb);
}

TEST(ImageFile, GreyAndAlphaBecomeRgb) {
  EXPECT_EQ(decode_image(png(1, {9})).rgb, (Bytes{9, 9, 9}));
  EXPECT_EQ(decode_image(png(2, {9, 100})).rgb, (Bytes{9, 9, 9}));
  EXPECT_EQ(decode_image(png(4, {1, 2, 3, 100})).rgb, (Bytes{1, 2, 3}));
}

TEST(ImageFile, EveryKindOfPnm) {
  for (const std::string file :
       {"P6\n1 1\n255\n\x33\x66\xff", "P6\r\n# by GIMP\r\n1 1\r\n255\r\n\x33\x66\xff",
        "P6 1 1 65535 \x33\x33\x66\x66\xff\xff", "P3 1 1 15\n3 6 15"}) {
    EXPECT_EQ(decode_image(file).rgb, (Bytes{0x33, 0x66, 0xff})) << file;
  }
  EXPECT_EQ(decode_image("P5 1 1 255\n\n").rgb, (Bytes{10, 10, 10}));
  EXPECT_EQ(decode_image("P2 1 1 1 1").rgb, (Bytes{255, 255, 255}));
}

TEST(ImageFile, APhonesJpegIsTurnedUpright) {
  // For each orientation: whether the bright corner ends on the right, and at the bottom.
  const std::vector<std::pair<bool, bool>> corners = {{false, false}, {true, false},  {true, true},
                                                      {false, true},  {false, false}, {true, false},
                                                      {true, true},   {false, true}};
  int orientation = 0;
  for (const auto& corner : corners) {
    const Image image = decode_image(jpeg(++orientation));
    EXPECT_EQ(format_size2d(image.size), orientation < 5 ? "32x16" : "16x32");
    const int x = corner.first ? image.size.width - 2 : 1;
    const int y = corner.second ? image.size.height - 2 : 1;
    EXPECT_GT(image.rgb.at(3 * static_cast<std::size_t>(y * image.size.width + x)), 200)
        << orientation;
  }
}

TEST(ImageFile, APngIsTurnedByItsExifWhereverThatStands) {
  const std::string plain = encode_png({{2, 1}, {1, 1, 1, 2, 2, 2}});
  const std::string exif("\0\0\0\x16\x65XIfMM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\x08\0\0....",
                         34);
  for (const char* next : {"IDAT", "IEND"}) {
    const Image image = decode_image(std::string(plain).insert(plain.find(next) - 4, exif));
    EXPECT_EQ(format_size2d(image.size), "1x2");
    EXPECT_EQ(image.rgb, (Bytes{2, 2, 2, 1, 1, 1}));
  }
}

TEST(ImageFile, AWebcamsFrameNeedsNoHuffmanTables) {
  std::string frame = jpeg(1);
  const std::size_t tables = frame.find("\xff\xc4");
  frame.erase(tables, frame.find("\xff\xda") - tables);
  EXPECT_EQ(decode_image(frame).rgb, decode_image(jpeg(1)).rgb);
}

TEST(ImageFile, EveryTruncationIsRefused) {
  for (const std::string& file : {png(3, {1, 2, 3}), jpeg(1), std::string("P6 2 1 255\nabcdef")}) {
    for (std::size_t length = 4; length < file.size(); ++length) {
      EXPECT_REFUSED(decode_image(file.substr(0, length)), "truncated") << length;
    }
  }
}

TEST(ImageFile, AHeaderThatPromisesTooMuchIsRefused) {
  std::string file = png(3, {1, 2, 3});
  file[18] = file[22] = 0x3e;
  EXPECT_REFUSED(decode_image(file), "promises 15873x15873");
  file = jpeg(1);
  file[file.find("\xff\xc0") + 5] = file[file.find("\xff\xc0") + 7] = 0x10;
  EXPECT_REFUSED(decode_image(file), "promises 4128x4112");
  EXPECT_REFUSED(decode_image("P6 16000 16000 255\nabc"), "promises 16000x16000");
  EXPECT_REFUSED(decode_image("P6 99999999999999999999 1 255\n"), "the width must be");
  EXPECT_REFUSED(decode_image("GIF89a"), "not a PNG");
}

TEST(ImageFile, Resizing) {
  EXPECT_EQ(resized({{2, 1}, {1, 1, 1, 2, 2, 2}}, {4, 1}).rgb,
            (Bytes{1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2}));
}

}  // namespace
}  // namespace jx
