#include "core/model/strategy_info.hpp"

#include "base/text.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

std::string unsupported(const DeviceTraits& device, std::uint64_t bytes = 1) {
  std::vector<std::string> names;
  for (const StrategyInfo& strategy : all_strategies()) {
    if (why_unsupported(strategy.needs, device, bytes)) names.push_back(strategy.name);
  }
  return join(names, " ");
}

TEST(Strategies, SupportFollowsTheAttributes) {
  const DeviceTraits nano{53, true, true, false, true, false, false};
  const DeviceTraits orin{87, true, true, true, true, false, false};
  const DeviceTraits thor{110, true, true, true, true, true, true};
  EXPECT_EQ(unsupported(nano), "managed-prefetch registered system");
  EXPECT_EQ(unsupported(orin), "managed-prefetch system");
  EXPECT_EQ(unsupported(thor, kManagedLimitBytes), "");
  EXPECT_EQ(unsupported(thor, kManagedLimitBytes + 1), "managed managed-attach managed-prefetch");
  EXPECT_TRUE(contains(why_unsupported(Needs::HostRegister, nano, 1).value(),
                       "hostRegisterSupported is 0"));
}

}  // namespace
}  // namespace jx
