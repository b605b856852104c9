#include "output/render/page.hpp"

#include <gtest/gtest.h>

namespace jx {
namespace {

TEST(Page, AlignsNamesLeftAndNumbersRight) {
  Page page(false);
  page.gap();
  page.table({{"Name", "Time"}, 1, {{{"é", "1 us"}}, {{"long one", "100 ms"}, "a note"}}});
  page.gap();
  EXPECT_EQ(page.text(), "Name        Time\né           1 us\nlong one  100 ms  a note\n");
}

TEST(Page, OnlyOurOwnColourReachesTheTerminal) {
  Page page(true);
  page.paragraph("\033[2J", Tone::Strong);
  EXPECT_EQ(page.text(), "\033[1m\\x1b[2J\033[0m\n");
}

}  // namespace
}  // namespace jx
