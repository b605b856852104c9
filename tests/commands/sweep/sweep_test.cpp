#include "commands/sweep/sweep.hpp"

#include <map>

#include "base/text.hpp"
#include "commands/sweep/sweep_summary.hpp"
#include "core/model/target.hpp"
#include "core/workload/pattern.hpp"
#include "support/expect.hpp"
#include "support/report_text.hpp"

namespace jx {
namespace {

double sweep_clock_us = 0;

struct LinkBehaviour {
  double fixed_us = 10;
  double bytes_per_us = 1000;
  bool drops_last_byte = false;
  bool throws = false;
};

/// Really moves its data, and takes a set time on a clock of its own.
class FakeLink : public Link {
 public:
  FakeLink(LinkBehaviour behaviour, std::size_t bytes)
      : behaviour_(behaviour), host_(bytes), device_(bytes) {}

  void* host_data() override { return host_.data(); }
  void fill_device(std::uint32_t seed) override {
    write_pattern(device_.data(), device_.size(), seed);
    sweep_clock_us += 1000;
  }
  bool device_holds(std::uint32_t seed) override {
    sweep_clock_us += 1000;
    return holds_pattern(device_.data(), device_.size(), seed);
  }
  void to_host() override { move(device_, host_); }
  void reclaim() override { sweep_clock_us += 3; }
  void to_device() override { move(host_, device_); }

 private:
  void move(const Mask& from, Mask& to) const {
    if (behaviour_.throws) throw Error(Exit::RunFailed, "the driver said no");
    std::copy(from.begin(), from.end() - (behaviour_.drops_last_byte ? 1 : 0), to.begin());
    sweep_clock_us +=
        behaviour_.fixed_us + static_cast<double>(to.size()) / behaviour_.bytes_per_us;
  }

  LinkBehaviour behaviour_;
  Mask host_;
  Mask device_;
};

class Sweep : public testing::Test, public Gpu {
 public:
  GpuDescription describe() const override { return machine_.gpu; }
  std::uint64_t free_bytes() const override { return machine_.free_device_bytes; }
  std::unique_ptr<Pipeline> make_pipeline(const Workload& /*workload*/) override { return nullptr; }
  std::unique_ptr<Link> open_link(const std::string& strategy, std::size_t bytes) override {
    opened_.push_back(strategy);
    return std::make_unique<FakeLink>(behaviours_[strategy], bytes);
  }

 protected:
  Sweep() {
    sweep_clock_us = 0;
    config_.sizes = sizes_between(4, 64 * kKiB, 4);
    config_.strategies = {"pinned", "mapped", "system"};
    config_.runs = 3;
    behaviours_["mapped"] = {5, 500};  // crosses pinned at 5,000 bytes
    hooks_.now_us = workers_.now_us = [] { return sweep_clock_us; };
    workers_.prepare = [this](const SweepRequest& /*request*/) { return machine_; };
    workers_.run = [this](const SweepRequest& request) {
      const auto received = Json::parse(to_json(request).dump_line()).as<SweepRequest>();
      return Json::parse(to_json(measure_sweep(*this, received, hooks_)).dump_line())
          .as<SweepRunResult>();
    };
  }

  Measured<SweepReport> run(std::optional<double> limit_us = std::nullopt) const {
    return run_sweep(config_, limit_us, workers_, Board{});
  }

  static const SweepRow& row_of(const SweepReport& report, const std::string& id) {
    for (const SweepRow& row : report.results) {
      if (row.id == id) return row;
    }
    throw std::logic_error("no row " + id);
  }

  static std::string text_of(const SweepReport& report) { return saved_text_of(report); }

  SweepConfig config_;
  SweepPreparation machine_{{"Orin", "12.6", "12.6", traits_of(Target::Orin)}, kGiB, kGiB};
  std::map<std::string, LinkBehaviour> behaviours_;
  std::vector<std::string> opened_;
  RunHooks hooks_;
  SweepWorkers workers_;
};

TEST_F(Sweep, FindsFixedCostPeakRateAndTheCrossing) {
  const auto outcome = run();
  const SweepReport& report = outcome.report;
  EXPECT_EQ(outcome.exit, Exit::Ok);
  EXPECT_EQ(report.results.size(), 3U * 8 * 4);
  EXPECT_NEAR(row_of(report, "pinned/to_host/65536").latency_us.value(), 75.536, 0.01);
  EXPECT_NEAR(row_of(report, "pinned/to_device/4/cpu").latency_us.value(), 13, 0.01);
  EXPECT_EQ(row_of(report, "pinned/to_host/4").runs.size(), 3U);
  EXPECT_NEAR(report.curves.at(0).fixed_us.value(), 10, 0.1);
  EXPECT_NEAR(report.curves.at(0).peak_gb_per_s, 0.868, 0.001);
  const std::string text = text_of(report);
  EXPECT_TRUE(
      starts_with(text, "Fastest to the host: mapped from 4 B to 4 KiB; pinned from 16 KiB"))
      << text;
  EXPECT_TRUE(contains(text, "Left out: system; the GPU cannot reach malloc memory"));
  EXPECT_TRUE(contains(text, "synchronised"));

  const std::string saved = to_json(report).dump();
  EXPECT_EQ(to_json(Json::parse(saved).as<SweepReport>()).dump(), saved);
}

TEST_F(Sweep, ATieMakesNoCrossing) {
  behaviours_["mapped"] = {9.9, 900};
  const SweepReport report = run().report;
  ASSERT_EQ(report.best.size(), 4U);
  EXPECT_EQ(report.best[0].strategy, "pinned");
}

TEST(SweepSummary, ALeaderThatWasNotMeasuredFurtherIsNeitherPassedOverNorCrossed) {
  SweepReport report;
  report.config.strategies = {"pageable", "managed"};
  for (const std::uint64_t bytes : {kKiB, 64 * kMiB, 256 * kMiB}) {
    for (const std::string& strategy : report.config.strategies) {
      if (strategy == "managed" && bytes > kManagedLimitBytes) continue;
      SweepRow& row = report.results.emplace_back();
      row.strategy = strategy;
      row.bytes = bytes;
      row.mode = modes_of(report.config).front();
      row.latency_us = row.gb_per_s = strategy == "managed" ? 100 : 101;
      row.runs = {{{90, *row.latency_us, 110}}};
    }
  }
  summarise_sweep(report);
  EXPECT_TRUE(contains(
      report.findings.at(0).message,
      "managed from 1 KiB to 64 MiB; pageable at 256 MiB, where managed was not measured"));
}

TEST_F(Sweep, LargeSizesAloneGiveNoFixedCost) {
  config_.sizes = {64 * kKiB};
  EXPECT_FALSE(run().report.curves.at(0).fixed_us);
}

TEST_F(Sweep, WrongDataIsAVerdictInBothDirectionsAndTheOthersGoOn) {
  config_.strategies = {"pageable", "pinned", "mapped"};
  behaviours_["mapped"].drops_last_byte = true;
  behaviours_["pageable"].throws = true;
  const auto outcome = run();
  EXPECT_EQ(outcome.exit, Exit::Against);
  EXPECT_EQ(row_of(outcome.report, "mapped/to_host/1024").status, RowStatus::WrongData);
  EXPECT_EQ(row_of(outcome.report, "mapped/to_device/1024/cpu").status, RowStatus::WrongData);
  EXPECT_FALSE(row_of(outcome.report, "mapped/to_host/1024").latency_us);
  EXPECT_EQ(row_of(outcome.report, "pinned/to_host/1024").status, RowStatus::Ok);
  EXPECT_TRUE(starts_with(text_of(outcome.report), "pageable failed, first at 4 B: the driver"));
}

TEST_F(Sweep, KeepsWithinFreeMemoryAndTheManagedLimit) {
  config_.strategies = {"pinned", "managed"};
  config_.sizes = {kKiB, 64 * kKiB, 65 * kMiB};
  machine_.free_host_bytes = 128 * kKiB;
  const auto outcome = run();
  EXPECT_EQ(outcome.exit, Exit::Ok);
  EXPECT_EQ(opened_.size(), 2U * 3);
  const std::string text = text_of(outcome.report);
  EXPECT_TRUE(contains(text, "from 64 KiB: pinned and managed; it needs over three quarters"));
  EXPECT_TRUE(contains(text, "from 65 MiB: managed; over our limit of 64 MiB"));
}

TEST_F(Sweep, AStrategyThatSlowsTheProcessComesLast) {
  config_.strategies = {"managed-attach", "pinned"};
  config_.runs = 1;
  run();
  EXPECT_EQ(std::vector<std::string>(opened_.begin(), opened_.begin() + 8),
            std::vector<std::string>(8, "pinned"));
}

TEST_F(Sweep, ASlowBoardMakesFewerRunsToStayInTime) {
  behaviours_["pinned"].fixed_us = 300e3;
  const auto outcome = run(50e6);
  EXPECT_LT(sweep_clock_us, 50e6);
  EXPECT_EQ(outcome.report.config.runs, 2);
  EXPECT_EQ(outcome.exit, Exit::Ok);
}

TEST_F(Sweep, AnInterruptKeepsWhatWasMeasured) {
  hooks_.interrupted = [] { return sweep_clock_us > 100e3; };
  const auto outcome = run();
  EXPECT_EQ(outcome.exit, Exit::NoVerdict);
  EXPECT_EQ(row_of(outcome.report, "pinned/to_host/4").status, RowStatus::Ok);
  EXPECT_EQ(row_of(outcome.report, "pinned/to_host/65536").status, RowStatus::NotMeasured);
  EXPECT_TRUE(starts_with(text_of(outcome.report), "Incomplete"));
}

TEST(SweepSizes, ARangeHasBothItsEnds) {
  EXPECT_EQ(sizes_between(4, 256 * kMiB, 4).size(), 14U);
  EXPECT_EQ(sizes_between(10, 50, 2), (std::vector<std::uint64_t>{10, 20, 40, 50}));
  EXPECT_EQ(sizes_between(8, 8, 2), std::vector<std::uint64_t>{8});
}

}  // namespace
}  // namespace jx
