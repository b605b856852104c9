#include "commands/bench/live_turns.hpp"

#include <thread>

#include "base/os/temp_folder.hpp"
#include "commands/trace/shared_table.hpp"
#include "core/model/turn_table.hpp"
#include "support/expect.hpp"
#include "support/fake_pipeline.hpp"

namespace jx {
namespace {

TEST(BenchInTurns, RunsTheFramesThatAreAskedForUntilItIsReleased) {
  using injection::TurnTable;
  FakePipeline pipeline;
  pipeline.behaviours["mapped"].transfer_us = 10;
  BenchConfig config = FakePipeline::config({"managed-attach", "pinned", "mapped"});
  EXPECT_FALSE(join_live_comparison(config));

  const TempFolder folder;
  const auto table = make_shared_table<TurnTable>(folder.path() + "/turns");
  ::sem_init(&table->go, 1, 0);
  ::sem_init(&table->done, 1, 0);
  ::setenv(injection::kTurnsVariable, (folder.path() + "/turns").c_str(), 1);
  EXPECT_TRUE(join_live_comparison(config));
  EXPECT_TRUE(table->is_bench);
  EXPECT_EQ(config.inference_us, 0);
  const Verifier verifier(pipeline, config.shape);
  std::thread bench([&] {
    EXPECT_THROW(
        take_live_turns_if_asked(pipeline, verifier, routes_of(config), FakePipeline::hooks()),
        Error);
  });
  ::sem_wait(&table->done);
  ::unsetenv(injection::kTurnsVariable);
  EXPECT_STREQ(table->row_ids.data(), "pinned/mask mapped/mask managed-attach/mask");
  table->frames = 4;
  for (const std::uint32_t row : {0U, 0U, 1U}) {
    table->row = row;
    ::sem_post(&table->go);
    ::sem_wait(&table->done);
    EXPECT_EQ(table->frame_us[3], FakePipeline::kKernelUs + (row == 0 ? 50 : 10));
  }
  table->phase = TurnTable::Phase::Released;
  ::sem_post(&table->go);
  bench.join();
  EXPECT_EQ(pipeline.frame_starts_us.size(), 12U);
  EXPECT_EQ(pipeline.most_runners_open, 1);
}

}  // namespace
}  // namespace jx
