// A short, seeded run of each fuzz target, which needs no libFuzzer.

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <ctime>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "fuzz/readers.hpp"
#include "support/slow_build.hpp"

namespace jx {
namespace {

/// Lowers one of this process's limits while it lives.
class ResourceCap {
 public:
  ResourceCap(int resource, rlim_t most) : resource_(resource) {
    ::getrlimit(resource_, &before_);
    const rlimit capped{std::min(most, before_.rlim_cur), before_.rlim_max};
    EXPECT_EQ(::setrlimit(resource_, &capped), 0);
  }
  ResourceCap(const ResourceCap&) = delete;
  ResourceCap& operator=(const ResourceCap&) = delete;
  ~ResourceCap() { ::setrlimit(resource_, &before_); }

 private:
  int resource_;
  rlimit before_{};
};

/// A reader that takes too much memory gets std::bad_alloc, and one that loops gets SIGXCPU. The
/// sanitizers and the emulator map far more than a reader does, so they have no cap on memory.
class Fuzzing : public testing::TestWithParam<std::string> {
  ResourceCap memory_{RLIMIT_DATA, is_slow_build() ? RLIM_INFINITY : kGiB};
  ResourceCap time_{RLIMIT_CPU, static_cast<rlim_t>(std::clock() / CLOCKS_PER_SEC) +
                                    (is_slow_build() ? 600 : 60)};
};

TEST_P(Fuzzing, ReadsItsSeedsAndReadsOrRefusesEachEditOfThem) {
  const std::size_t edits = is_slow_build() ? 100 : 400;
  const std::vector<FuzzedReader>& readers = fuzzed_readers();
  const FuzzedReader& reader =
      *std::find_if(readers.begin(), readers.end(),
                    [](const FuzzedReader& one) { return one.name == GetParam(); });
  const std::vector<std::string> seeds = reader.seeds();
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) ASSERT_NO_THROW(reader.read(seed));
  Random random(1);
  std::size_t refused = 0;
  for (std::size_t i = 0; i < edits; ++i) {
    const std::string file = mutated(seeds[i % seeds.size()], random);
    try {
      reader.read(file);
    } catch (const InputError&) {
      ++refused;
    } catch (const std::exception& error) {
      FAIL() << error.what() << " on " << printable(file);
    }
  }
  EXPECT_GT(refused, 0U);
  EXPECT_LT(refused, edits * 98 / 100) << "the edits never get past the parser";
}

std::vector<std::string> reader_names() {
  std::vector<std::string> names;
  for (const FuzzedReader& reader : fuzzed_readers()) names.push_back(reader.name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Readers, Fuzzing, testing::ValuesIn(reader_names()),
                         [](const auto& reader) { return reader.param; });

}  // namespace
}  // namespace jx
