#include "core/analysis/split.hpp"

#include "base/random.hpp"
#include "core/analysis/blocking_advice.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

TEST(Split, GapsAndEarlierCopiesAreWait) {
  const Split split = split_call({100, 1000}, {{"download", {810, 900}, true},
                                               {"upload", {50, 200}, true},
                                               {"network", {300, 800}, false}});
  EXPECT_EQ(split.wait_us, 700);
  EXPECT_EQ(split.transfer_us, 90);
  EXPECT_EQ(split.overhead_us, 110);
  ASSERT_EQ(split.waited_for.size(), 2U);
  EXPECT_EQ(split.waited_for[0].name, "network");
  EXPECT_EQ(split.waited_for[1].us, 100);
}

TEST(Split, AgreesWithClassingEachInstant) {
  Random random(1);
  const auto span = [&] {
    const int start = random.between(0, 60);
    return Span{1.0 * start, 1.0 * start + random.between(0, 40)};
  };
  for (int trial = 0; trial < 1000; ++trial) {
    const Span call = span();
    std::vector<GpuWork> work(random.next() % 6);
    for (GpuWork& item : work) item = {"work", span(), random.between(0, 1) == 1};
    Split counted;
    for (int tick = 0; tick < call.length_us(); ++tick) {
      const double now = call.start_us + tick + 0.5;
      bool waiting = false;
      bool copying = false;
      for (const GpuWork& item : work) {
        waiting |= !item.is_copy && now < item.span.end_us;
        copying |= item.is_copy && item.span.start_us < now && now < item.span.end_us;
      }
      (waiting ? counted.wait_us : copying ? counted.transfer_us : counted.overhead_us) += 1;
    }
    const Split split = split_call(call, work);
    ASSERT_EQ(split.wait_us, counted.wait_us) << trial;
    ASSERT_EQ(split.transfer_us, counted.transfer_us) << trial;
    ASSERT_EQ(split.overhead_us, counted.overhead_us) << trial;
  }
}

TEST(BlockingAdvice, NamesTheWaitAndTheCeiling) {
  const Finding finding = explain_blocking_call(
      {"the copy", 40300, {39800, 200, 300, {{"inference", 39500}, {"post-process", 100}}}});
  EXPECT_EQ(finding.id, "wait-billed-to-copy");
  EXPECT_EQ(finding.message,
            "A CPU timer bills 40.3 ms to the copy, but 39.8 ms of that is waiting for earlier GPU "
            "work (inference 99%). A faster copy can take at most 500 us off that call.");
}

TEST(BlockingAdvice, ARealCopyOrATinyWaitIsNotMisbilled) {
  EXPECT_EQ(explain_blocking_call({"the copy", 9000, {2000, 6000, 1000, {}}}).id, "call-split");
  EXPECT_EQ(explain_blocking_call({"the copy", 230, {180, 45, 5, {}}}).id, "call-split");
}

TEST(BlockingAdvice, NoCeilingIsGivenWhereThereIsNoCopy) {
  const Finding finding = explain_blocking_call({"the sync", 5000, {4990, 0, 10, {}}, false});
  EXPECT_FALSE(contains(finding.message, "at most"));
}

}  // namespace
}  // namespace jx
