#include "commands/bench/uploads.hpp"

#include "commands/bench/turns.hpp"
#include "core/workload/pattern.hpp"

namespace jx {
namespace {

constexpr double kShareOfRun = 0.3;
constexpr int kFewestRounds = 2;
constexpr int kMostRounds = 8;
constexpr int kWarmUpUploads = 2;
constexpr int kUploadsInTurn = 8;

void take_turn(Link& link, const RunHooks& hooks, Random& random, RouteSamples& samples) {
  for (int i = -kWarmUpUploads; i < kUploadsInTurn; ++i) {
    const auto seed = static_cast<std::uint32_t>(random.next());
    const double cpu_start_us = hooks.cpu_us();
    const double start_us = hooks.now_us();
    link.reclaim();
    write_pattern(link.host_data(), samples.bytes, seed);
    const double written_us = hooks.now_us();
    link.to_device();
    const double end_us = hooks.now_us();
    const double cpu_us = hooks.cpu_us() - cpu_start_us;
    if (!link.device_holds(seed)) throw WrongMask("the GPU did not get what the CPU wrote");
    ++samples.masks_verified;
    if (!samples.first_frame_us) samples.first_frame_us = end_us - start_us;
    if (i < 0) continue;
    samples.delivered_us.push_back(end_us - written_us);
    samples.consumed_us.push_back(end_us - start_us);
    samples.total_cpu_us += cpu_us;
  }
}

}  // namespace

std::vector<BenchRow> plan_uploads(const BenchConfig& config,
                                   const std::optional<DeviceTraits>& device) {
  std::vector<BenchRow> rows;
  if (!config.upload_bytes) return rows;
  for (const std::string& name : config.strategies) {
    const StrategyInfo& strategy = find_strategy(name);
    BenchRow& row = rows.emplace_back();
    row.strategy = name;
    row.payload = "upload";
    row.id = name + "/" + row.payload;
    row.crossing = strategy.crossing;
    row.bytes = *config.upload_bytes;
    if (device) row.reason = why_unsupported(strategy.needs, *device, row.bytes);
    if (row.reason) row.status = RowStatus::Unsupported;
  }
  return rows;
}

void measure_uploads(Gpu& gpu, const BenchRequest& request, bool lingering, const RunHooks& hooks,
                     std::vector<RouteSamples>& results) {
  std::vector<std::pair<std::string, std::size_t>> turns;
  const std::vector<BenchRow> rows = plan_uploads(request.config, std::nullopt);
  for (const BenchRow& row : rows) {
    if (strategy_lingers(row.strategy) != lingering || request.leaves_out(row.id)) continue;
    turns.emplace_back(row.strategy, results.size());
    results.emplace_back().id = row.id;
    results.back().bytes = row.bytes;
  }
  if (turns.empty()) return;
  Random random(static_cast<std::uint64_t>(request.run_index));
  const double share = static_cast<double>(turns.size()) / static_cast<double>(rows.size());
  const double end_us = hooks.now_us() + share * kShareOfRun * request.config.run_us;
  for (int round = 0; round < kFewestRounds || (round < kMostRounds && hooks.now_us() < end_us);
       ++round) {
    for (const auto& turn : shuffled(turns, random)) {
      RouteSamples& samples = results[turn.second];
      if (hooks.interrupted()) return;
      if (samples.status != RowStatus::Ok) continue;
      hooks.tell("ranking " + samples.id);
      samples.attempt(
          [&] { take_turn(*gpu.open_link(turn.first, samples.bytes), hooks, random, samples); });
    }
  }
}

}  // namespace jx
