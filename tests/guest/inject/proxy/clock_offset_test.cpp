#include "guest/inject/proxy/clock_offset.hpp"

#include <gtest/gtest.h>

#include <random>

namespace jx::inject {
namespace {

/// The most that the offset is off, over a minute of events that are recorded and known of with
/// these delays at the least, while the clocks drift apart.
double worst_error_ns(unsigned seed, double least_queued_ns, double least_unknown_ns) {
  std::mt19937 random(seed);
  std::exponential_distribution<double> delay(1e-4);
  const double drift = std::uniform_real_distribution<double>(-5e-5, 5e-5)(random);
  ClockOffset offset;
  offset.add_event(0, 7e9 - 2000, 7e9 + 2e8);  // The first is in an idle stream.
  offset.settle(7e9);
  double worst = 0;
  for (int batch = 1; batch <= 300; ++batch) {
    const double host_ns = 7e9 + 2e8 * batch;
    const double gpu_ns = 2e8 * batch * (1 + drift);
    for (int event = 0; event < 20; ++event) {
      offset.add_event(gpu_ns, host_ns - least_queued_ns - delay(random),
                       host_ns + least_unknown_ns + delay(random));
    }
    worst = std::max(worst, std::abs(gpu_ns + offset.settle(host_ns) - host_ns));
  }
  return worst;
}

TEST(ClockOffset, FollowsDriftWhereStreamsAreIdleOrTheHostWaits) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    EXPECT_LT(worst_error_ns(seed, 2000, 1e8), 10000) << seed;
    EXPECT_LT(worst_error_ns(seed, 5e6, 2000), 10000) << seed;
  }
}

TEST(ClockOffset, NeverPutsAnEventAfterItWasKnown) {
  ClockOffset offset;
  offset.add_event(0, 1000, 2000);
  EXPECT_EQ(offset.settle(0), 1000);
  offset.add_event(5000, 100, 5400);
  EXPECT_EQ(offset.settle(1), 400);
}

}  // namespace
}  // namespace jx::inject
