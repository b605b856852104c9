// How long `compare` takes, from two saved bench reports to its text. Needs no GPU.

#include <benchmark/benchmark.h>

#include <chrono>

#include "base/os/files.hpp"
#include "base/random.hpp"
#include "commands/compare/compare.hpp"
#include "output/render/formats.hpp"

namespace jx {
namespace {

/// The default report in results/, with each sample repeated a little apart.
std::string report_with(int times_the_samples, std::uint64_t seed) {
  auto report = Json::parse(read_input(JX_SOURCE_FOLDER "/results/bench.json", kMaxJsonBytes))
                    .as<BenchReport>();
  Random random(seed);
  for (BenchRow& row : report.results) {
    for (RowRun& run : row.runs) {
      for (std::vector<double>* samples : {&run.samples_us, &run.delivered_us, &run.frame_us,
                                           &run.wait_us, &run.transfer_us, &run.overhead_us}) {
        std::vector<double> more;
        for (int i = 0; i < times_the_samples; ++i) {
          for (const double us : *samples) more.push_back(us * random.uniform(0.99, 1.01));
        }
        *samples = more;
      }
    }
  }
  return to_json(report).dump();
}

double seconds_to_compare(const std::string& base, const std::string& now) {
  const auto start = std::chrono::steady_clock::now();
  const CompareReport report = compare_reports({"", Json::parse(base)}, {"", Json::parse(now)}, {});
  benchmark::DoNotOptimize(render({{"", report}}, Format::Text, false));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The two sizes take turns, so that their ratio does not depend on the machine's load.
void compare_two_reports(benchmark::State& state) {
  const std::string files[] = {report_with(1, 1), report_with(1, 2), report_with(10, 3),
                               report_with(10, 4)};
  double usual_s = 0;
  double tenfold_s = 0;
  while (state.KeepRunning()) {
    usual_s += seconds_to_compare(files[0], files[1]);
    tenfold_s += seconds_to_compare(files[2], files[3]);
  }
  state.counters["default_ms"] = 1e3 * usual_s / static_cast<double>(state.iterations());
  state.counters["tenfold_over_default"] = tenfold_s / usual_s;
}

BENCHMARK(compare_two_reports)->Iterations(30)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace jx
