#include "core/platform/sampler.hpp"

#include "base/os/clock.hpp"
#include "base/os/temp_folder.hpp"
#include "output/report/condition_findings.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

/// One a nanosecond, of a locked and cool Orin.
std::vector<Reading> steady_readings() {
  std::vector<Reading> readings;
  for (std::uint64_t at = 0; at < 100; ++at) {
    readings.push_back({at, 918, 1344, std::nullopt, 50, std::vector<std::string>{}, 7});
  }
  return readings;
}

std::string warnings_on(const std::vector<Reading>& readings) {
  Machine machine;
  machine.board.is_jetson = true;
  machine.conditions = conditions_during(readings, {{10, 49}, {60, 99}});
  std::vector<Finding> findings;
  add_condition_findings(machine, findings);
  std::string text;
  for (const Finding& finding : findings) {
    text += finding.id + ": " + finding.message + " " + finding.advice;
  }
  return text;
}

TEST(Conditions, WhatHappensBetweenTimedStretchesOrOnceIsNoWarning) {
  std::vector<Reading> readings = steady_readings();
  for (std::size_t i = 50; i < 60; ++i) {
    readings[i] = {i, 306, 729, std::nullopt, 99, std::vector<std::string>{"cpufreq-cpu0"}, 8};
  }
  for (std::size_t i = 60; i < 100; ++i) readings[i].over_current_events = 9;
  readings[20].gpu_mhz = 306;
  readings[30].celsius = 59;
  EXPECT_EQ(warnings_on(readings), "");
  EXPECT_EQ(warnings_on({}), "");
}

TEST(Conditions, EachThingThatMovedIsNamed) {
  std::vector<Reading> readings = steady_readings();
  for (std::size_t i = 90; i < 100; ++i) readings[i].gpu_mhz = 816;
  EXPECT_TRUE(contains(warnings_on(readings), "the GPU's from 816 to 918 MHz. Lock them with"));
  EXPECT_FALSE(contains(warnings_on(readings), "CPU"));
  readings[99].celsius = 60;
  EXPECT_TRUE(contains(warnings_on(readings), "between 50 and 60 C"));
  readings[99].over_current_events = 10;
  EXPECT_TRUE(contains(warnings_on(readings), "slowed itself 3 times"));
  readings[95].throttled_by->push_back("devfreq-17000000.gpu");
  EXPECT_TRUE(contains(warnings_on(readings), "by devfreq-17000000.gpu, at up to 60 C"));
  EXPECT_FALSE(contains(warnings_on(readings), "Lock"));
}

TEST(Sampler, SeesTheFilesChangeWhileItIsMarked) {
  const TempFolder root;
  const auto set = [&](const char* hertz, const char* thousandths) {
    root.write("/sys/class/devfreq/17000000.gpu/cur_freq", hertz);
    root.write("/sys/class/thermal/thermal_zone0/temp", thousandths);
  };
  root.write("/sys/class/thermal/thermal_zone0/type", "gpu-thermal");
  set("306000000", "40000");
  Sampler sampler(root.path(), 1e3);
  const auto mark_until_seen = [&](double mhz) {
    const double limit_us = now_us() + 60e6;
    do {
      sampler.mark(true);
      sleep_until_us(now_us() + 1e3);
    } while (sampler.conditions().gpu.value_or(ClockRange{}).high_mhz != mhz &&
             now_us() < limit_us);
  };
  EXPECT_EQ(sampler.conditions().samples, 0U);
  mark_until_seen(306);
  set("918000000", "70000");
  mark_until_seen(918);
  const Conditions conditions = sampler.conditions();
  EXPECT_EQ(conditions.gpu.value().high_mhz, 918);
  EXPECT_EQ(conditions.temperature.value().low_celsius, 40);
  EXPECT_FALSE(conditions.cpu || conditions.memory || conditions.throttled_by);
}

}  // namespace
}  // namespace jx
