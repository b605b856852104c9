#include "commands/trace/cost_job.hpp"

#include <thread>

#include "base/os/forked_server.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

/// Its first copy is cold, and its third is interrupted.
class UnevenTimer : public CostTimer {
 public:
  CallCosts time_calls() override { throw std::logic_error("the calls were not wanted"); }

  CopyCost time_copy(Direction direction, std::uint64_t bytes) override {
    const double slowness = ++copies_ == 1 || copies_ == 3 ? 100 : 1;
    const auto size = static_cast<double>(bytes);
    return {direction, bytes, 4 * size * slowness, 3 * size, 2 * size, size * slowness};
  }

 private:
  int copies_ = 0;
};

TEST(CostJob, TimesOnlyWhatIsWantedAndTakesMedians) {
  const CostRequest request{{false, {{Direction::ToDevice, 10}}}, 0, {}};
  MeasuredCosts costs;
  // The job keeps its thread to one core.
  std::thread([&] {
    costs = time_costs(request, [](int) { return std::make_unique<UnevenTimer>(); }, {});
  }).join();
  EXPECT_FALSE(costs.calls);
  ASSERT_EQ(costs.copies.size(), 1U);
  EXPECT_EQ(to_json(costs.copies[0]).dump_line(),
            to_json(CopyCost{Direction::ToDevice, 10, 40, 30, 20, 10}).dump_line());
}

TEST(CostJob, ATwinHasItsOwnVariablesAndItsEndIsAnError) {
  ForkedServer twin({"sh", "-c", "read word; echo $word $WAY >&0"}, {"WAY=a b"});
  EXPECT_EQ(twin.ask("turn"), "turn a b");
  EXPECT_TRUE(fails(Exit::RunFailed, "exited with status 0", [&] { twin.ask("turn"); }));
}

}  // namespace
}  // namespace jx
