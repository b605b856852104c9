#include <gtest/gtest.h>

#include "base/format.hpp"
#include "commands/live/changed_lines.hpp"
#include "commands/live/hold_point.hpp"

namespace jx {
namespace {

LineCost traced_line(int number, const std::string& text, Cost cost) {
  return {cost, strf("app.py:{}", number), "app.py", number, text, {}};
}

/// A loop as it is traced while the host takes `pace` times as long as it did in the turns.
LoopSummary traced_loop(std::vector<LineCost> lines, double pace) {
  LoopSummary loop;
  double frame_us = 0;
  for (LineCost& line : lines) {
    line.cpu_us *= pace;
    line.wait_us *= pace;
    frame_us += line.timer_us();
  }
  loop.fps = 1e6 / frame_us;
  loop.lines = std::move(lines);
  return loop;
}

std::string lines_between(const std::vector<LineCost>& base, const std::vector<LineCost>& now,
                          Verdict verdict) {
  std::vector<TracedPair> traces;
  for (const double pace : {1.5, 1.6, 1.4})
    traces.push_back({traced_loop(base, 1), traced_loop(now, pace)});
  CompareRow frame{"the whole frame", verdict};
  frame.base_us = traced_loop(base, 1).frame_us();
  frame.new_us = traced_loop(now, 1).frame_us();
  std::string text;
  for (const CompareRow& row : changed_lines(traces, frame))
    text += strf("{} {} {:.0f}>{:.0f}; ", row.id, name_of(row.verdict), *row.base_us, *row.new_us);
  return text;
}

TEST(ChangedLines, DriftAndMovedLinesAreNoChange) {
  EXPECT_EQ(
      lines_between({traced_line(1, "a()", {900}), traced_line(2, "b()", {100})},
                    {traced_line(2, "a()", {900}), traced_line(3, "b()", {100})}, Verdict::Same),
      "");
}

TEST(ChangedLines, AWaitIsBilledToTheLineThatLaunchedTheWork) {
  const auto loop = [](const char* call, double gpu_us) {
    return std::vector<LineCost>{traced_line(1, call, {50, 0, 0, 0, gpu_us}),
                                 traced_line(2, "y.cpu()", {0, 0, gpu_us})};
  };
  EXPECT_EQ(lines_between(loop("small(x)", 2000), loop("large(x)", 3000), Verdict::Slower),
            "app.py:1 slower 2000>3000; ");
}

TEST(ChangedLines, NoLineFailsUnlessTheFrameDoes) {
  EXPECT_EQ(lines_between({traced_line(1, "a()", {700}), traced_line(5, "b()", {300})},
                          {traced_line(1, "a()", {1010})}, Verdict::Same),
            "app.py:1 skipped 700>1010; app.py:5 (base) removed 300>0; ");
}

TEST(HoldPoints, AnOuterLoopThatOneSideMissedIsNoSlowdown) {
  const auto verdict_of = [](const char* new_text, double change_percent) {
    CompareRow frame{"the whole frame", Verdict::Slower};
    frame.change_percent = Signed{change_percent};
    doubt_frames({"a.py:3", "y.cpu()", 1}, {"b.py:3", new_text, 4}, frame);
    return frame.verdict;
  };
  EXPECT_EQ(verdict_of("y.cpu()", 305), Verdict::Inconclusive);
  EXPECT_EQ(verdict_of("y.cpu()", 30), Verdict::Slower);
  EXPECT_EQ(verdict_of("tile.cpu()", 305), Verdict::Slower);
}

}  // namespace
}  // namespace jx
