#include "commands/bench/route.hpp"

#include <set>

#include "base/text.hpp"
#include "commands/bench/recipe.hpp"
#include "commands/bench/request.hpp"
#include "commands/bench/rows.hpp"
#include "core/model/target.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

BenchConfig every_choice(int in_flight, bool graph) {
  BenchConfig config;
  config.strategies = strategy_names();
  config.payloads = {Payload::Uint8, Payload::Int64, Payload::Coarse, Payload::Upsampled,
                     Payload::Rle};
  config.postprocess = {Postprocess::Fused, Postprocess::Separate};
  config.in_flight = in_flight;
  config.graph = graph;
  return config;
}

std::string reason_on(Target target, const Route& route) {
  return why_unsupported(route, BenchConfig().shape, traits_of(target)).value_or("");
}

TEST(Route, EachRowHasItsOwnIdAndLabel) {
  std::set<std::string> ids;
  for (const BenchConfig& config : {every_choice(1, false), every_choice(1, true),
                                    every_choice(2, false), every_choice(3, true)}) {
    const std::vector<BenchRow> rows = plan_rows(config, std::nullopt);
    ASSERT_EQ(rows.size(), strategy_names().size() * (3 * 2 + 2));
    std::set<std::string> labels;
    for (const BenchRow& row : rows) {
      EXPECT_TRUE(ids.insert(row.id).second) << row.id;
      EXPECT_TRUE(labels.insert(row_label(row, rows)).second) << row.id;
    }
  }
  EXPECT_EQ(ids.count("pinned/mask"), 1U);
  EXPECT_EQ(ids.count("pinned/rle/separate/in-flight-3/graph"), 1U);
}

TEST(Route, TheManagedLimitCountsEveryFrameInFlight) {
  EXPECT_TRUE(contains(reason_on(Target::Thor, {"managed", Payload::Upsampled}), "152.0 MiB"));
  EXPECT_EQ(reason_on(Target::Thor, {"pinned", Payload::Upsampled}), "");
  EXPECT_EQ(reason_on(Target::Thor, {"managed", Payload::Int64, Postprocess::Fused, 4}), "");
  EXPECT_TRUE(contains(reason_on(Target::Thor, {"managed", Payload::Int64, Postprocess::Fused, 5}),
                       "over our limit"));
}

TEST(Route, GlobalManagedMemoryCannotOverlapBeforeThor) {
  const Route overlapped{"managed", Payload::Uint8, Postprocess::Fused, 2};
  EXPECT_TRUE(contains(reason_on(Target::Orin, overlapped), "concurrentManagedAccess is 0"));
  EXPECT_EQ(reason_on(Target::Thor, overlapped), "");
  EXPECT_EQ(reason_on(Target::Orin, {"managed"}), "");
  EXPECT_EQ(reason_on(Target::Orin, {"managed-attach", Payload::Uint8, Postprocess::Fused, 2}), "");
}

TEST(Route, MemoryIsCountedForEachPlaceAndEveryChoiceFitsASmallNano) {
  const MemoryNeed one = memory_need(every_choice(1, false));
  const MemoryNeed two = memory_need(every_choice(2, false));
  EXPECT_EQ(two.device_bytes - one.device_bytes, (152 + 16) * kMiB);
  EXPECT_LT(one.host_bytes + one.device_bytes, 700 * kMiB);
}

/// The calls of a frame, in order, with those of its graph in the graph's place.
std::string frame_calls(const std::vector<std::string>& recipe) {
  const std::string all = join(recipe, "\n");
  std::string frame = all.substr(std::min(all.find("// For each frame"), all.find("// To submit")));
  const std::size_t launch = frame.find("cudaGraphLaunch");
  if (launch == std::string::npos) return frame;
  const std::size_t begin = all.find("cudaStreamBeginCapture");
  return frame.insert(launch, all.substr(begin, all.find("cudaStreamEndCapture") - begin));
}

testing::AssertionResult in_order(const std::string& text, const std::vector<std::string>& parts) {
  std::size_t at = 0;
  for (const std::string& part : parts) {
    at = text.find(part, at);
    if (at == std::string::npos) return testing::AssertionFailure() << part << " in:\n" << text;
  }
  return testing::AssertionSuccess();
}

std::vector<std::string> calls_needed(const Route& route) {
  std::vector<std::string> calls = {"infer("};
  if (route.in_flight > 1) calls = {"cudaStreamWaitEvent", "infer(", "cudaEventRecord"};
  if (is_copy(find_strategy(route.strategy).crossing)) calls.emplace_back("cudaMemcpyAsync");
  if (route.strategy == "managed-attach") {
    calls.insert(calls.begin(), "cudaMemAttachGlobal");
    calls.emplace_back("cudaMemAttachHost");
  }
  if (route.strategy == "managed-prefetch") calls.emplace_back("cudaCpuDeviceId");
  calls.insert(calls.end(), {"cudaStreamSynchronize", "use(host)"});
  return calls;
}

TEST(Recipe, EveryRouteMovesItsDataAndSyncsBeforeTheRead) {
  for (const BenchConfig& config : {every_choice(1, false), every_choice(1, true),
                                    every_choice(2, false), every_choice(2, true)}) {
    for (const Route& route : routes_of(config)) {
      const std::vector<std::string> recipe = recipe_for(route, config);
      EXPECT_TRUE(in_order(frame_calls(recipe), calls_needed(route))) << route.id();
      for (const std::string& line : recipe) EXPECT_LE(line.size(), 100U) << line;
    }
  }
}

BenchConfig with_engine(const char* call) {
  BenchConfig config = every_choice(1, false);
  config.model = "a.engine";
  EngineConfig& engine = config.engine.emplace();
  engine.call = call;
  engine.order = {"image", "boxes", "logits"};
  engine.inputs = {{"image", "float32", {1, 3, 1024, 2048}, 24 * kMiB}};
  engine.outputs = {{"boxes", "float32", {1, 10}, 40},
                    {"logits", "float16", {1, 19, 128, 256}, 1245184}};
  engine.mask_output = "logits";
  engine.mask_kind = OutputKind::Logits;
  shape_outputs(config);
  return config;
}

TEST(Route, AnEnginesOutputIsBoundWhereNoCopyFollows) {
  std::vector<std::string> bound;
  for (const Route& route : routes_of(with_engine("enqueueV3"))) {
    if (route.bound) bound.push_back(route.id());
  }
  EXPECT_EQ(join(bound, " "),
            "mapped/logits/bound managed/logits/bound managed-attach/logits/bound "
            "managed-prefetch/logits/bound registered/logits/bound system/logits/bound");
}

TEST(Route, EveryOutputCountsTowardsTheManagedLimit) {
  Shape shape = with_engine("enqueueV3").shape;
  const DeviceTraits orin = traits_of(Target::Orin);
  EXPECT_FALSE(why_unsupported({"managed"}, shape, orin));
  shape.other_outputs.push_back(62 * kMiB);
  EXPECT_TRUE(contains(why_unsupported({"managed"}, shape, orin).value_or(""), "over our limit"));
}

TEST(Recipe, HasTensorRtsCallsInTheFormThatRan) {
  const auto calls = [](const char* call, const Route& route) {
    return frame_calls(recipe_for(route, with_engine(call)));
  };
  EXPECT_TRUE(in_order(
      calls("enqueueV3", {"managed-attach", Payload::Coarse, Postprocess::Fused, 1, false, true}),
      {"cudaMemAttachGlobal", "out[0] = (char*)device + 0", "out[1] = (char*)device + 1245184",
       "cudaMemcpyHostToDevice", "(\"boxes\", out[1])", "(\"logits\", out[0])", "enqueueV3(stream)",
       "cudaMemAttachHost", "cudaStreamSynchronize"}));
  EXPECT_TRUE(in_order(calls("enqueueV2", {"pinned"}),
                       {"{in[0], out[1], out[0]}", "enqueueV2(bindings", "Element::Float16",
                        "launch_upsample_argmax", "(host, device, 2097152,",
                        "+ 2097152, out[1], 40,", "cudaStreamSynchronize"}));
}

}  // namespace
}  // namespace jx
