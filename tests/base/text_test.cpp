#include "base/text.hpp"

#include "base/checksum.hpp"
#include "base/random.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

TEST(Text, CannotSteerATerminal) {
  EXPECT_EQ(printable("a\033[2Jb\n"), "a\\x1b[2Jb\\x0a");
  EXPECT_EQ(printable("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(printable("caf\xe9"), "caf\\xe9");
  EXPECT_EQ(printable("\xc0\x9b\xf0\x9f"), "\\xc0\\x9b\\xf0\\x9f");
  EXPECT_EQ(printable("\xed\xa0\x80").front(), '\\');
  EXPECT_EQ(printable("café 街 🚗"), "café 街 🚗");
}

TEST(Text, AnyBytesBecomePrintableInOnePass) {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    std::string bytes(12, ' ');
    for (char& byte : bytes) byte = static_cast<char>(random.next());
    const std::string safe = printable(bytes);
    EXPECT_EQ(printable(safe), safe);
    EXPECT_EQ(safe.find_first_of("\033\r\n\a"), std::string::npos);
  }
}

TEST(Text, WrappingKeepsANumberWithItsUnit) {
  EXPECT_EQ(join(wrap("it takes 40.3 ms, or so", 14), "|"), "it takes|40.3 ms, or so");
}

TEST(Text, Counts) {
  EXPECT_EQ(count_of(1, "run"), "1 run");
  EXPECT_EQ(count_of(1234567, "mask"), "1,234,567 masks");
}

TEST(Text, Utf16WithSurrogates) {
  EXPECT_EQ(to_utf8(std::string("\xff\xfe{\0\xe9\0\x3d\xd8\x97\xde", 10)), "{é🚗");
  EXPECT_EQ(to_utf8(std::string("\xfe\xff\0{\x88\x57", 6)), "{街");
  // The first bytes of a file are converted alone, and may end between two surrogates.
  EXPECT_EQ(to_utf8(std::string("\xff\xfe{\0\x3d\xd8", 6)), "{");
  EXPECT_REFUSED(to_utf8(std::string("\xff\xfe\x97\xde{\0", 6)), "half a character");
}

TEST(Checksum, SeesAnyChangedByteAtAnyLength) {
  Random random(2);
  for (std::size_t length = 1; length < 200; ++length) {
    std::string bytes(length, 3);
    const std::uint64_t before = checksum(bytes.data(), length);
    for (char& byte : bytes) {
      byte = static_cast<char>(random.between(4, 127));
      ASSERT_NE(checksum(bytes.data(), length), before);
      byte = 3;
    }
  }
}

TEST(Checksum, SeesRowsInAnotherOrder) {
  const std::string a = std::string(2048, 1) + std::string(2048, 2);
  const std::string b = std::string(2048, 2) + std::string(2048, 1);
  EXPECT_NE(checksum(a.data(), a.size()), checksum(b.data(), b.size()));
}

}  // namespace
}  // namespace jx
