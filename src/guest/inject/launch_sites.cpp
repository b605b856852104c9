#include "guest/inject/launch_sites.hpp"

#include "guest/inject/recent_answers.hpp"

namespace jx::inject {
namespace {

/// A forecast is checked this many times before it is trusted, and then once in as many uses.
constexpr std::uint16_t kChecks = 8;

/// Once it has been right this many times, it is checked once in kSettledPeriod uses.
constexpr std::uint16_t kChecksToSettle = 12;
constexpr std::uint64_t kSettledPeriod = 32;

struct Forecast {
  std::uint16_t site;
  std::uint16_t times_right;
  std::uint32_t line;
};
static_assert(kMostNamesOrSites <= UINT16_MAX);

RecentAnswers<Forecast, 8192> forecasts;

/// A forecast may be evicted, so its failure is kept apart. Keys that share a bit share its fate.
std::array<std::atomic<std::uint64_t>, 1024> failed_forecasts;

struct LaunchSequence {
  std::uint64_t hash;
  std::uint64_t dice;  ///< A fixed period could keep missing what a loop does every eighth frame.
};
thread_local LaunchSequence launch_sequence{};

JX_APART SiteAndLine check_forecast(const Interception& call, std::uint64_t key,
                                    std::optional<Forecast> forecast) {
  const SiteAndLine found = current_site_and_line(call);
  auto& failed = failed_forecasts[key / 64 % failed_forecasts.size()];
  const std::uint64_t bit = 1ULL << key % 64;
  if (forecast && forecast->site != found.site) failed |= bit;
  const int times_right = forecast && (failed & bit) == 0 ? forecast->times_right + 1 : 0;
  forecasts.keep(
      key, forecasts.era(),
      {static_cast<std::uint16_t>(found.site),
       static_cast<std::uint16_t>(std::min<int>(times_right, kChecksToSettle)), found.line});
  return found;
}

}  // namespace

SiteAndLine launch_site(const Interception& call) {
  LaunchSequence& sequence = launch_sequence;
  // The depth of the stack costs nothing to know, and tells many callers of one kernel apart.
  const std::uint64_t key = hash_with(hash_with(sequence.hash, address_of(&call)),
                                      call.arguments[arg::Subject] ^ address_of(&call.form));
  sequence.dice = sequence.dice * 6364136223846793005ULL + 1442695040888963407ULL;
  const auto forecast = forecasts.find(key);
  const std::uint64_t roll = sequence.dice >> 32U;
  const bool is_trusted =
      forecast && forecast->times_right >= kChecks &&
      (forecast->times_right == kChecksToSettle ? roll % kSettledPeriod : roll % kChecks) != 0;
  const SiteAndLine site = is_trusted ? SiteAndLine{forecast->site, forecast->line}
                                      : check_forecast(call, key, forecast);
  sequence.hash = hash_with(key, site.site);
  return site;
}

void note_blocking_site(std::uint32_t site) {
  launch_sequence.hash = site;
}

}  // namespace jx::inject
