#include "guest/inject/sampling/sampler.hpp"

#include <pthread.h>

#include <mutex>

#include "base/random.hpp"
#include "guest/inject/call_stream.hpp"
#include "guest/inject/own_threads.hpp"
#include "guest/inject/sampling/seating.hpp"
#include "guest/inject/sampling/thread_status.hpp"

namespace jx::inject {
namespace {

constexpr double kLookPeriodUs = 1000;
constexpr double kRestOverWork = 10;
constexpr double kLongestRestUs = 500000;
constexpr std::uint64_t kSurveyPeriodNs = 50000000;

struct Sampler {
  std::timed_mutex mutex;  // It is held for each round.
  SamplingContext context;
  Seating seating{context};
  std::uint64_t surveyed_ns = 0;
};

Sampler* sampler = nullptr;
std::atomic<bool> sampling{false};

/// Samples are queued many at a time, since a launch takes the same lock.
void queue_samples() {
  for (const ThreadSample& sample : sampler->context.samples) queue_sample(sample);
  sampler->context.samples.clear();
}

void sample_once() {
  const std::lock_guard<std::timed_mutex> lock(sampler->mutex);
  if (!sampling) return;
  const std::uint64_t now = now_ns();
  sampler->seating.look_at_all(now);
  if (!has_new_callers() && now - sampler->surveyed_ns < kSurveyPeriodNs) return;
  sampler->surveyed_ns = now;
  sampler->seating.survey(now);
  sampler->context.sites.distrust();
  queue_samples();
}

bool is_cpu_clock_exact() {
  constexpr int kReadings = 8;
  const pid_t id = current_thread_id();
  std::uint64_t last_ns = cpu_ns_of(id);
  int moves = 0;
  for (int i = 0; i < kReadings; ++i) {
    const std::uint64_t ns = cpu_ns_of(id);
    moves += std::exchange(last_ns, ns) != ns ? 1 : 0;
  }
  return moves > kReadings / 2;
}

void sample_until_stopped() {
  take_own_descriptors();
  sampler->context.are_clocks_exact = is_cpu_clock_exact();
  const clockid_t work_clock =
      sampler->context.are_clocks_exact ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
  Random random(read_clock_ns(CLOCK_MONOTONIC));
  while (sampling) {
    const std::uint64_t start_ns = read_clock_ns(work_clock);
    sample_once();
    const double work_us = static_cast<double>(read_clock_ns(work_clock) - start_ns) / 1000;
    // The jitter keeps the looks from falling into step with a loop.
    const double rest_us =
        std::max(kLookPeriodUs / 2, kRestOverWork * work_us) + random.uniform(0, kLookPeriodUs);
    ::usleep(static_cast<useconds_t>(std::min(rest_us, kLongestRestUs)));
  }
}

}  // namespace

void start_sampling() {
  sampler = new Sampler;
  sampling = true;
  ::pthread_atfork(nullptr, nullptr, [] { sampling = false; });
  start_own_thread(sample_until_stopped);
}

void stop_sampling() {
  if (!sampling.exchange(false)) return;
  const std::unique_lock<std::timed_mutex> lock(sampler->mutex, std::chrono::milliseconds(200));
  if (!lock) return;
  sampler->seating.clear();
  queue_samples();
}

bool is_sampling() {
  return sampling;
}

}  // namespace jx::inject
