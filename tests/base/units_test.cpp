#include "base/units.hpp"

#include "base/names.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

TEST(Units, DurationsAsPeopleTypeThem) {
  for (const char* text : {"40ms", "0.04s", "40 MS", " 40000us ", "4e1ms", "40000µs"}) {
    EXPECT_DOUBLE_EQ(parse_duration_us(text, 0, 1e6), 40e3) << text;
  }
  EXPECT_EQ(parse_duration_us("0", 0, 1e6), 0);
  for (const char* text : {"40", "", "ms", "nan", "infs", "40,5ms", "0x10ms"}) {
    EXPECT_REFUSED(parse_duration_us(text, 0, 1e6), "is not a duration") << text;
  }
  EXPECT_REFUSED(parse_duration_us("-1ms", 0, 1e6), "from 0 to 1.00 s");
  EXPECT_REFUSED(parse_duration_us("1e999s", 0, 1e6), "out of range");
}

TEST(Units, Bytes) {
  EXPECT_EQ(parse_bytes("2MiB", 1, kGiB), 2097152U);
  EXPECT_EQ(parse_bytes("2 MB", 1, kGiB), 2000000U);
  EXPECT_EQ(parse_bytes("2097152", 1, kGiB), 2097152U);
  EXPECT_REFUSED(parse_bytes("1.5", 1, kGiB), "whole number of bytes");
  EXPECT_REFUSED(parse_bytes("0", 1, kGiB), "out of range");
}

TEST(Units, Sizes) {
  for (const char* text : {"1920x1080", "1920X1080", "1920 x 1080", "1920×1080"}) {
    EXPECT_EQ(format_size2d(parse_size2d(text, 4096)), "1920x1080") << text;
  }
  EXPECT_REFUSED(parse_size2d("0x10", 4096), "width");
  EXPECT_REFUSED(parse_size2d("10x99999999999999999999", 4096), "height");
  EXPECT_REFUSED(parse_size2d("10.5x10", 4096), "whole number");
  EXPECT_REFUSED(parse_size2d("1920", 4096), "such as 1920x1080");
}

TEST(Units, ThreeDigitsAtEveryScale) {
  EXPECT_EQ(format_duration(3.84), "3.8 us");
  EXPECT_EQ(format_duration(42.44), "42.4 us");
  EXPECT_EQ(format_duration(999.6), "1.00 ms");
  EXPECT_EQ(format_duration(40320), "40.3 ms");
  EXPECT_EQ(format_duration(5.79e6), "5.79 s");
  EXPECT_EQ(format_bytes(2 * kMiB), "2.0 MiB");
}

TEST(Names, AnyCaseAndNearMisses) {
  const std::vector<std::string> known = {"pinned", "managed", "managed-attach"};
  EXPECT_EQ(match_name("strategy", "Managed_Attach", known), 2U);
  EXPECT_REFUSED(match_name("strategy", "pined", known), "did you mean 'pinned'?");
  EXPECT_REFUSED(match_name("strategy", "attach", known), "did you mean 'managed-attach'?");
  EXPECT_REFUSED(match_name("strategy", "zebra", known),
                 "'zebra'. Choose from pinned, managed or managed-attach.");
}

TEST(ExitCodes, HaveAnOrder) {
  const std::vector<int> order = {2, 3, 1, 5, 4, 0};
  for (std::size_t i = 0; i + 1 < order.size(); ++i) {
    const auto first = static_cast<Exit>(order[i]);
    EXPECT_EQ(worst(static_cast<Exit>(order[i + 1]), first), first);
  }
}

}  // namespace
}  // namespace jx
