#include "commands/scenario/predict.hpp"

#include "base/text.hpp"
#include "commands/scenario/symptoms.hpp"
#include "core/graph/hazard.hpp"
#include "support/expect.hpp"
#include "support/scripts.hpp"

namespace jx {
namespace {

std::string predicted(const std::string& steps, Target target = Target::Orin,
                      const std::string& declarations = "") {
  const Script script = read_script(script_with(steps, "'expect': []" + declarations), "s");
  return join(ids_of(predict(make_plan(script.variants[0]), traits_of(target))), " ");
}

TEST(Predictions, EveryHazardIsAFindingThatAScriptMayExpect) {
  for (const std::string& id : EnumNames<HazardKind>::names()) {
    EXPECT_EQ(std::count(finding_ids().begin(), finding_ids().end(), id), 1) << id;
  }
}

TEST(Predictions, OnlyAQueryThatIsHeededOrders) {
  const std::string launch = "{'launch': 'k', 'stream': 'a', 'writes': 'h'}, ";
  EXPECT_EQ(predicted(launch + "{'query': 'a'}, {'read': 'h'}"), "");
  EXPECT_EQ(predicted(launch + "{'query': 'a', 'once': true}, {'read': 'h'}"),
            "host-read-in-flight");
}

TEST(Predictions, EachThreadHasItsOwnPerThreadStream) {
  const std::string launch = "{'launch': 'k', 'stream': 'per-thread', 'writes': 'h'}, ";
  EXPECT_EQ(predicted(launch + "{'sync': 'per-thread'}, {'read': 'h'}"), "");
  EXPECT_EQ(predicted(launch + "{'sync': 'per-thread', 'thread': 'two'}, {'read': 'h'}"),
            "host-read-in-flight");
}

TEST(Predictions, APageableUploadMayStillBeOnItsWay) {
  EXPECT_EQ(predicted("{'copy': 'p', 'to': 'd'}, {'write': 'p'}"), "");
  EXPECT_EQ(predicted("{'copy': 'p', 'to': 'd'}, {'launch': 'k', 'stream': 'a', 'reads': 'd'}"),
            "unordered-streams");
}

TEST(Predictions, AnAttachCountsOnlyOnceItIsKnownToBeDone) {
  const std::string attach = "{'attach': 'm', 'to': 'host', 'stream': 'a'}, ";
  const std::string touch = "{'launch': 'k', 'stream': 'b'}, {'write': 'm'}";
  EXPECT_EQ(predicted(attach + touch), "managed-touched-while-busy");
  EXPECT_EQ(predicted(attach + "{'sync': 'a'}, " + touch), "");
  EXPECT_EQ(predicted(touch, Target::Thor), "");

  const std::string back = attach + "{'attach': 'm', 'to': 'global', 'stream': 'a'}, ";
  EXPECT_EQ(predicted(back + "{'launch': 'k', 'stream': 'a', 'reads': 'm'}"), "");
  EXPECT_EQ(predicted(back + "{'launch': 'k', 'stream': 'b', 'reads': 'm'}"),
            "host-attached-used-by-gpu");
  EXPECT_EQ(predicted("{'launch': 'k', 'stream': 'b', 'reads': 'm'}, " + attach + "{'sync': 'a'}"),
            "host-attached-used-by-gpu");
}

TEST(Predictions, MemoryAttachedToOneStreamMindsThatStreamAlone) {
  const std::string attach = "{'attach': 'm', 'to': 'single', 'stream': 'a'}, {'sync': 'a'}, ";
  EXPECT_EQ(predicted(attach + "{'launch': 'k', 'stream': 'b'}, {'read': 'm'}"), "");
  EXPECT_EQ(predicted(attach + "{'launch': 'k', 'stream': 'a'}, {'read': 'm'}"),
            "managed-touched-while-busy");
  EXPECT_EQ(predicted(attach + "{'launch': 'k', 'stream': 'b', 'reads': 'm'}"),
            "attached-to-another-stream");
}

TEST(Predictions, AFrameIsOffLimitsUntilItIsAcquiredAgain) {
  const std::string released = "{'acquire': 'r[0]'}, {'release': 'r[0]'}, ";
  EXPECT_EQ(predicted(released + "{'read': 'r[0]'}"), "use-after-release");
  EXPECT_EQ(predicted(released + "{'acquire': 'r[0]'}, {'read': 'r[0]'}"), "");
  EXPECT_EQ(predicted("{'acquire': 'f'}, {'launch': 'k', 'reads': 'f.uv'}, {'release': 'f'}"),
            "use-after-release");
}

TEST(Predictions, ADeviceSyncStaysInItsContext) {
  const std::string two = ", 'contexts': ['c'], 'threads': {'two': {'context': 'c'}}";
  EXPECT_EQ(predicted("{'launch': 'k', 'writes': 'h'}, {'sync': 'device', 'thread': 'two'},"
                      "{'read': 'h'}",
                      Target::Orin, two),
            "host-read-in-flight");
  EXPECT_EQ(predicted("{'launch': 'k', 'writes': 'd', 'thread': 'two'}", Target::Orin, two),
            "wrong-context");
}

TEST(Predictions, ManyShortKernelsAddUpToAWait) {
  const auto with_layers = [](const std::string& count) {
    return predicted("{'repeat': " + count + ", 'steps': [{'launch': 'k', 'takes': '100us'}]}," +
                     "{'time': 't', 'steps': [{'copy': 'd', 'to': 'p'}]}");
  };
  EXPECT_EQ(with_layers("9"), "");
  EXPECT_EQ(with_layers("10"), "wait-billed-to-copy");
}

TEST(Predictions, TheFixWorksFromTheLaterThreadAndWaitsForNoMoreThanItMust) {
  const auto fix = [](const std::string& steps) {
    const Script script = read_script(script_with(steps), "s");
    return predict(make_plan(script.variants[0]), traits_of(Target::Orin)).at(0).fix;
  };
  EXPECT_TRUE(contains(fix("{'launch': 'k', 'stream': 'per-thread', 'writes': ['h']},"
                           "{'read': 'h', 'thread': 'two'}"),
                       "cudaEventRecord(event, cudaStreamPerThread) on thread one"));
  EXPECT_TRUE(contains(fix("{'launch': 'k', 'writes': 'h'}, {'launch': 'slow'}, {'record': 'e'},"
                           "{'read': 'h'}"),
                       "record an event after step 1"));
}

TEST(Predictions, ATimerRoundItsOwnKernelIsHonest) {
  const std::string launch = "{'launch': 'k', 'takes': '5ms'}";
  EXPECT_EQ(predicted("{'time': 't', 'steps': [" + launch + ", {'sync': 'device'}]}"), "");
  EXPECT_EQ(predicted(launch + ", {'time': 't', 'steps': [{'sync': 'device'}]}"),
            "wait-billed-to-copy");
}

}  // namespace
}  // namespace jx
