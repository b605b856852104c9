#include "core/workload/npy.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/random.hpp"
#include "core/workload/reference.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                bool fortran = false, char version = 1) {
  const std::string header = strf("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}  \n", type,
                                  fortran ? "True" : "False", shape);
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return std::string("\x93NUMPY") + version + '\0' + length + header + data;
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

TEST(Npy, EveryLayoutGivesTheSameLogits) {
  const std::vector<float> c_order = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const std::vector<float> fortran = {0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11};
  for (const std::string& file :
       {npy("<f4", "(2, 2, 3)", bytes_of(c_order)), npy("<f4", "(1, 2, 2, 3)", bytes_of(c_order)),
        npy("<f4", "(2L, 2L, 3L)", bytes_of(c_order), false, 2),
        npy("<f8", "(2, 2, 3)", bytes_of(std::vector<double>(c_order.begin(), c_order.end()))),
        npy("<f4", "(2, 2, 3)", bytes_of(fortran), true),
        npy("<f4", "(1, 2, 2, 3)", bytes_of(fortran), true, 3)}) {
    const Logits logits = decode_npy(file);
    EXPECT_EQ(logits.values, c_order);
    EXPECT_EQ(format_size2d(logits.grid), "3x2");
  }
}

TEST(Npy, HalfFloatsInEitherByteOrder) {
  const std::vector<std::uint16_t> bits = {0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0x7e00};
  std::vector<float> values = decode_npy(npy("<f2", "(6, 1, 1)", bytes_of(bits))).values;
  EXPECT_TRUE(std::isnan(values.back()));
  values.pop_back();
  EXPECT_EQ(values, (std::vector<float>{1, -2.5, std::ldexp(1.0F, -24), 65504, -INFINITY}));
  EXPECT_EQ(decode_npy(npy(">f2", "(2, 1, 1)", std::string("\x3c\0\xc1\0", 4))).values,
            (std::vector<float>{1, -2.5}));
}

TEST(Npy, RefusalsNameTheCause) {
  const std::string data(64, '\0');
  EXPECT_REFUSED(decode_npy(npy("<i8", "(2, 1, 1)", data)), "it holds '<i8'");
  EXPECT_REFUSED(decode_npy(npy("<f4", "(16,)", data)), "(16): logits are");
  EXPECT_REFUSED(decode_npy(npy("<f4", "(2, 2, 1, 1)", data)), "not a batch");
  EXPECT_REFUSED(decode_npy(npy("<f4", "(300, 1, 300)", data)), "classes come first");
  EXPECT_REFUSED(decode_npy(npy("<f4", "(2, 0, 4)", data)), "height and width");
  EXPECT_REFUSED(decode_npy(npy("<f4", "(256, 16384, 16384)", data)), "header promises");
  EXPECT_REFUSED(decode_npy("PK\3\4"), "archive");
  EXPECT_REFUSED(decode_npy("hello, world"), "not a NumPy");
}

TEST(Npy, ClassesThatComeLastAreMovedToTheFront) {
  const std::vector<float> in_front = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const std::string last = bytes_of<float>({0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11});
  const std::string fortran = bytes_of<float>({0, 2, 1, 3, 4, 6, 5, 7, 8, 10, 9, 11});
  EXPECT_EQ(decode_npy(npy("<f4", "(1, 2, 2, 3)", last), 3).values, in_front);
  EXPECT_EQ(decode_npy(npy("<f4", "(2, 2, 3)", fortran, true), 3).values, in_front);
}

TEST(Npy, AShapeThatCouldBeEitherNeedsItsClasses) {
  const std::string zeros(std::size_t{2} * 150 * 128 * 256, '\0');
  const auto read_as = [&](const char* shape, std::optional<int> classes = {}) {
    const Logits logits = decode_npy(npy("<f2", shape, zeros), classes);
    return strf("{} of {}", logits.classes, format_size2d(logits.grid));
  };
  for (const char* shape : {"(1, 33, 33, 21)", "(32, 64, 19)", "(128, 256, 19)", "(64, 64, 150)",
                            "(60, 80, 40)", "(128, 256, 150)", "(23, 40, 21)", "(45, 80, 59)"})
    EXPECT_REFUSED(read_as(shape), "Say which with --classes") << shape;
  EXPECT_EQ(read_as("(32, 64, 19)", 19), "19 of 64x32");
  EXPECT_EQ(read_as("(32, 64, 19)", 32), "32 of 19x64");
  EXPECT_EQ(read_as("(300, 64, 19)"), "19 of 64x300");
  EXPECT_EQ(read_as("(19, 128, 256)"), "19 of 256x128");
  EXPECT_EQ(read_as("(19, 256, 128)"), "19 of 128x256");
  EXPECT_EQ(read_as("(150, 128, 128)"), "150 of 128x128");
  EXPECT_EQ(read_as("(150, 160, 90)"), "150 of 90x160");
}

TEST(Npy, OneChannelIsThresholded) {
  const auto decoded = [](const char* shape, std::vector<float> values,
                          std::optional<float> threshold = {}) {
    const std::string data(reinterpret_cast<const char*>(values.data()), 4 * values.size());
    return decode_npy(npy("<f4", shape, data), std::nullopt, threshold);
  };
  for (const char* shape : {"(2, 3)", "(1, 2, 3)", "(1, 1, 2, 3)", "(2, 3, 1)", "(1, 2, 3, 1)"}) {
    const Logits logits = decoded(shape, {0.25F, 0.75F, 0.5F, 1, 0, 0.625F});
    EXPECT_EQ(reference_mask(logits, {3, 2}), (Mask{0, 1, 0, 1, 0, 1})) << shape;
  }
  EXPECT_EQ(reference_mask(decoded("(1, 3)", {-2, 0.25F, 3}), {3, 1}), (Mask{0, 1, 1}));
  EXPECT_EQ(reference_mask(decoded("(1, 3)", {-2, 0.25F, 3}, 1), {3, 1}), (Mask{0, 0, 1}));
  EXPECT_REFUSED(decoded("(2, 1, 1)", {0, 1}, 1), "--threshold is for one channel");
}

TEST(Npy, EveryTruncationIsRefusedAndNoDamageCrashes) {
  const std::string file = npy("<f4", "(1, 2, 2, 2)", std::string(32, '\0'));
  Random random(1);
  for (std::size_t at = 1; at < file.size(); ++at) {
    EXPECT_REFUSED(decode_npy(file.substr(0, at)), "truncated") << at;
    for (int trial = 0; trial < 20; ++trial) {
      std::string damaged = file;
      damaged[at] = static_cast<char>(random.next());
      try {
        EXPECT_LE(decode_npy(damaged).values.size(), 8U);
      } catch (const InputError&) {
      }
    }
  }
}

}  // namespace
}  // namespace jx
