#include "commands/trace/source_loops.hpp"

#include "base/text.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

using LoopStarts = std::array<std::uint32_t, 2>;

TEST(SourceLoops, PythonsEndAtTheirFunction) {
  const std::vector<std::string> source = split(
      "for camera in cameras:\n"
      "    def on_image(frame):\n"
      "        while (\n"
      "            ok\n"
      "        ):\n"
      "# a comment\r\n"
      "\r\n"
      "            for tile in frame:\n"
      "                net(tile)\n"
      "            show()\n"
      "        format = [x for x in frame]\n",
      '\n');
  EXPECT_EQ(blocks_round(source, 9, true).loops, (LoopStarts{8, 3}));
  EXPECT_EQ(blocks_round(source, 8, true).loops, (LoopStarts{8, 3}));
  EXPECT_EQ(blocks_round(source, 10, true).loops, (LoopStarts{3, 0}));
  EXPECT_EQ(blocks_round(source, 11, true).loops, LoopStarts{});
  EXPECT_EQ(blocks_round(source, 99, true).loops, LoopStarts{});
}

TEST(SourceLoops, AnIfCountsOnlyInsideTheLoop) {
  const std::vector<std::string> source =
      split("if main:\n  for x in y:\n    a()\n    if x % 10 == 0:\n      b()\n", '\n');
  EXPECT_FALSE(blocks_round(source, 3, true).is_conditional);
  EXPECT_TRUE(blocks_round(source, 5, true).is_conditional);
}

TEST(SourceLoops, NativeOnesEndAtTheirLambdaInAnyStyle) {
  const std::vector<std::string> source = split(
      "int main()\n"
      "{\n"
      "\twhile (running)\n"
      "\t{\n"
      "#pragma unroll\n"
      "\t\tfor(int i = 0; i < 4; ++i) infer(tiles[i]);\n"
      "\t\tsubscribe([&](Image image) {\n"
      "\t\t\tinfer(image);\n"
      "\t\t});\n"
      "\t}\n"
      "\twait_for(all);\n",
      '\n');
  EXPECT_EQ(blocks_round(source, 6, false).loops, (LoopStarts{6, 3}));
  EXPECT_EQ(blocks_round(source, 8, false).loops, LoopStarts{});
  EXPECT_EQ(blocks_round(source, 11, false).loops, LoopStarts{});
}

}  // namespace
}  // namespace jx
