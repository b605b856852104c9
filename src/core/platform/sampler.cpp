#include "core/platform/sampler.hpp"

#include <algorithm>
#include <csignal>

#include "base/os/clock.hpp"

namespace jx {
namespace {

/// After this many readings, an hour's worth, every other is dropped and the period doubles.
constexpr std::size_t kMostReadings = 18000;

std::optional<ClockRange> range_of(const std::vector<const Reading*>& readings,
                                   std::optional<double> Reading::*clock) {
  std::vector<double> values;
  for (const Reading* reading : readings) {
    if (reading->*clock) values.push_back(*(reading->*clock));
  }
  if (values.empty()) return std::nullopt;
  std::sort(values.begin(), values.end());
  const std::size_t strays = values.size() / 20;
  return ClockRange{values[strays], values[values.size() / 2], values[values.size() - 1 - strays]};
}

void add_heat(const Reading& reading, Conditions& conditions) {
  if (const auto celsius = reading.celsius) {
    const auto so_far = conditions.temperature.value_or(TemperatureRange{*celsius, *celsius});
    conditions.temperature = TemperatureRange{std::min(so_far.low_celsius, *celsius),
                                              std::max(so_far.high_celsius, *celsius)};
  }
  if (!reading.throttled_by) return;
  std::vector<std::string> causes = conditions.throttled_by.value_or(std::vector<std::string>{});
  for (const std::string& cause : *reading.throttled_by) {
    if (std::find(causes.begin(), causes.end(), cause) == causes.end()) causes.push_back(cause);
  }
  conditions.throttled_by = causes;
}

}  // namespace

Conditions conditions_during(const std::vector<Reading>& readings,
                             const std::vector<TimedStretch>& stretches) {
  Conditions conditions;
  std::vector<const Reading*> timed;
  for (const TimedStretch& stretch : stretches) {
    std::optional<std::uint64_t> last_count;
    for (const Reading& reading : readings) {
      if (reading.at_ns < stretch.from_ns || reading.at_ns > stretch.to_ns) continue;
      timed.push_back(&reading);
      add_heat(reading, conditions);
      if (const auto count = reading.over_current_events) {
        const std::uint64_t more = *count - std::min(*count, last_count.value_or(*count));
        conditions.over_current_events = conditions.over_current_events.value_or(0) + more;
        last_count = count;
      }
    }
  }
  conditions.samples = timed.size();
  conditions.gpu = range_of(timed, &Reading::gpu_mhz);
  conditions.cpu = range_of(timed, &Reading::cpu_mhz);
  conditions.memory = range_of(timed, &Reading::memory_mhz);
  return conditions;
}

Sampler::Sampler(const std::string& root, double period_us)
    : clock_(root),
      thermal_(SystemFiles(root)),
      thread_([this, period_us] { sample(period_us); }) {}

Sampler::~Sampler() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Sampler::mark(bool is_timing) {
  const std::uint64_t now_ns = real_time_ns();
  if (is_timing && !was_timing_) marked_.push_back({now_ns, now_ns});
  if (is_timing) marked_.back().to_ns = now_ns;
  was_timing_ = is_timing;
}

Conditions Sampler::conditions(const std::vector<TimedStretch>& stretches) const {
  const std::lock_guard<std::mutex> lock(mutex_);
  return conditions_during(readings_, stretches);
}

Reading Sampler::read() const {
  Reading reading;
  reading.at_ns = real_time_ns();
  const ClockFiles& files = clock_.files();
  const std::optional<Nvml>& nvml = clock_.nvml();
  Thermal thermal;
  if (nvml) {
    // A desktop's CPU changes its clock and its temperature all the time, so only its GPU is read.
    reading.gpu_mhz = nvml->gpu_mhz();
    reading.memory_mhz = nvml->memory_mhz();
    nvml->add_to(thermal);
  } else {
    reading.gpu_mhz = files.gpu_mhz();
    reading.cpu_mhz = files.cpu_mhz();
    reading.memory_mhz = files.memory_mhz();
    thermal = thermal_.read();
  }
  if (!thermal.sensors.empty()) reading.celsius = thermal.sensors.front().celsius;
  reading.throttled_by = thermal.throttled_by;
  reading.over_current_events = thermal.over_current_events;
  return reading;
}

void Sampler::sample(double period_us) {
  sigset_t all{};
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);  // an interrupt must wake the main thread
  for (;;) {
    Reading reading = read();
    std::unique_lock<std::mutex> lock(mutex_);
    readings_.push_back(std::move(reading));
    if (readings_.size() == kMostReadings) {
      for (std::size_t i = 1; i < kMostReadings / 2; ++i) readings_[i] = readings_[2 * i];
      readings_.resize(kMostReadings / 2);
      period_us *= 2;
    }
    const std::chrono::duration<double, std::micro> period(period_us);
    if (wake_.wait_for(lock, period, [this] { return stopping_; })) return;
  }
}

}  // namespace jx
