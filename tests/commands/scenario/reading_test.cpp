#include "base/random.hpp"
#include "commands/scenario/library.hpp"
#include "commands/scenario/listing.hpp"
#include "commands/scenario/predict.hpp"
#include "support/expect.hpp"
#include "support/scripts.hpp"

namespace jx {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

TEST(ScriptReading, ABadStepIsNamedWithItsCause) {
  const Cases cases = {
      {"{'lanch': 'k'}", "steps[0]: unknown step 'lanch'; did you mean 'launch'?"},
      {"{'launch': 'k', 'write': 'd'}", "did you mean 'writes'?"},
      {"{'read': 'h', 'sync': 'a'}", "both 'read' and 'sync'"},
      {"{'sync': 'a'}, {'read': 'nothing'}", "steps[1].read: unknown buffer 'nothing'"},
      {"{'sync': 'devise'}", "did you mean 'device'?"},
      {"{'sync': 'a', 'thread': 'three'}", "unknown thread"},
      {"{'sync': 'a', 'only': 'w'}", "unknown variant 'w'"},
      {"{'read': 'h[2:5]'}", "rows 2:5 of 'h', which has 4"},
      {"{'read': 'h[3:3]'}", "out of range"},
      {"{'read': 'h['}", "unexpected '['"},
      {"{'read': 'r'}", "is a ring"},
      {"{'read': 'r[2]'}", "its slot"},
      {"{'read': 'r[i]'}", "this step is in none"},
      {"{'read': 'd'}", "step 1 (steps[0]): 'd' is device memory"},
      {"{'launch': 'k', 'reads': 'p'}", "pageable"},
      {"{'launch': 'k', 'reads': 'd[0:2]', 'writes': 'd[1:3]'}", "same rows"},
      {"{'launch': 'k', 'reads': 'f'}", "two planes"},
      {"{'launch': 'k', 'writes': 'f.y', 'flat': true}", "not write through it"},
      {"{'launch': 'k', 'takes': '1s'}", "500 ms"},
      {"{'launch': 'k', 'takes': 40}", "40ms"},
      {"{'copy': 'd[0:2]', 'to': 'h'}", "copies 8x2 bytes to 8x4"},
      {"{'attach': 'h', 'to': 'host'}", "only managed"},
      {"{'attach': 'm', 'to': 'single'}", "default stream"},
      {"{'sync': 'e'}, {'record': 'e'}", "step 1 (steps[0]): this wait can never be met"},
      {"{'acquire': 'r[0]'}, {'acquire': 'r[0]'}", "can never end"},
      {"{'repeat': 3, 'steps': [{'acquire': 'r[i]'}]}", "step 2 (steps[0].steps[0])"},
      {"{'read': 'r[0]'}", "before it is acquired"},
      {"{'acquire': 'f'}, {'release': 'f'}, {'copy': 'f.y', 'to': 'h'}", "EGL leaves undefined"},
      {"{'read': 'h'}, {'allocate': 'h'}", "before it is allocated"},
      {"{'free': 'h'}, {'read': 'h'}", "after it is freed"},
      {"{'repeat': 2, 'steps': [{'launch': 'k', 'faults': true}]}", "fault, and once"},
      {"{'repeat': 1001, 'steps': []}", "from 1 to 1000"},
      {"{'repeat': 1000, 'steps': [{'repeat': 1000, 'steps': [{'repeat': 1000, 'steps': []}]}]}",
       "over 10000 steps"},
      {"{'repeat': 100, 'steps': [{'sleep': '1s'}]}", "over 30.0 s"},
      {"{'time': 'a', 'steps': [{'time': 'b', 'steps': [{'time': 'c', 'steps': [{'time': 'd',"
       " 'steps': [{'time': 'e', 'steps': []}]}]}]}]}",
       "nested 4 deep"},
      {"", "no steps"}};
  for (const auto& bad : cases) {
    EXPECT_REFUSED(read_script(script_with(bad.first), "s"), bad.second) << bad.first;
  }
}

TEST(ScriptReading, ABadVariantIsNamedWithItsCause) {
  const Cases cases = {
      {"'summary': ''", "the key 'expect' is missing"},
      {"'expect': 'host-read-inflight'", "did you mean 'host-read-in-flight'?"},
      {"'expect': {'orn': []}", "did you mean 'orin'?"},
      {"'expect': [], 'streams': ['e']", "the name 'e' is taken"},
      {"'expect': [], 'events': ['../x']", "letters, digits"},
      {"'expect': [], 'buffers': {'m': {'memory': 'managed', 'size': '65MiB'}}", "64.0 MiB"},
      {"'expect': [], 'buffers': {'d': {'memory': 'device', 'size': '32768x32768'}}", "512.0 MiB"},
      {"'expect': [], 'buffers': {'d': {'memory': 'device', 'size': 0}}", "size"},
      {"'expect': [], 'contexts': {'c': {'own_process': true}}, 'streams': {'a': {'context': 'c'}}",
       "in another process"}};
  for (const auto& bad : cases) {
    EXPECT_REFUSED(read_script(script_with("{'sync': 'a'}", bad.first), "s"), bad.second)
        << bad.first;
  }
}

TEST(ScriptReading, APlainSizeIsCutIntoRows) {
  const Cases cases = {{"'2MiB'", "4096x512"}, {"4", "4x1"}, {"'2 MB'", "4000x500"}};
  for (const auto& size : cases) {
    const std::string variant =
        "'expect': [], 'buffers': {'d': {'memory': 'device', 'size': " + size.first + "}}";
    const Script script = read_script(script_with("{'sync': 'a'}", variant), "s");
    EXPECT_EQ(format_size2d(script.variants[0].buffers[0].size), size.second);
  }
}

TEST(ScriptReading, ALoopMayWaitForTheEventOfItsLastPass) {
  const std::string steps = "{'repeat': 2, 'steps': [{'sync': 'e'}, {'record': 'e'}]}";
  EXPECT_EQ(make_plan(read_script(script_with(steps), "s").variants[0]).ops.size(), 4U);
}

TEST(ScriptReading, SwappingAnyWordGivesAScriptOrAnInputError) {
  Random random(1);
  int accepted = 0;
  for (const Script& original : built_in_scripts()) {
    const std::string text = original.text.substr(original.text.find("\"steps\""));
    std::vector<std::size_t> quotes;
    for (std::size_t at = text.find('"'); at != std::string::npos; at = text.find('"', at + 1)) {
      quotes.push_back(original.text.size() - text.size() + at);
    }
    const auto word = [&] {
      const std::size_t index = random.next() % (quotes.size() / 2) * 2;
      return std::make_pair(quotes[index], quotes[index + 1] - quotes[index]);
    };
    for (int trial = 0; trial < 150; ++trial) {
      const auto out = word();
      const auto in = word();
      std::string changed = original.text;
      changed.replace(out.first, out.second, original.text.substr(in.first, in.second));
      try {
        const Script changed_script = read_script(changed, "s");
        for (const Variant& variant : changed_script.variants) {
          predict(make_plan(variant), traits_of(Target::Nano));
          list_calls(variant);
        }
        ++accepted;
      } catch (const InputError&) {
      }
    }
  }
  EXPECT_GT(accepted, 50);
}

}  // namespace
}  // namespace jx
