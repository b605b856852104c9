#include "guest/watch/hazard_log.hpp"

namespace jx {

HazardLog::Key HazardLog::key_of(const HazardSighting& sighting) {
  return {sighting.kind, sighting.site, sighting.others.empty() ? 0 : sighting.others.front().site};
}

bool HazardLog::report(const HazardSighting& sighting, std::uint64_t occasion) {
  const auto found = entries_.try_emplace(key_of(sighting), Entry{sighting});
  Entry& entry = found.first->second;
  if (found.second) entry.sighting.number = static_cast<std::uint32_t>(entries_.size());
  if (found.second || entry.occasion != occasion) {
    entry.occasion = occasion;
    entry.is_published = false;
    publish_if_due(++entry.sighting.count);
  }
  if (sighting.doubt == Doubt::None) confirm(sighting);
  return entry.sighting.doubt == Doubt::None;
}

void HazardLog::confirm(const HazardSighting& sighting) {
  Entry& entry = entries_.at(key_of(sighting));
  if (entry.sighting.doubt == Doubt::None) return;
  HazardSighting certain = sighting;
  certain.doubt = Doubt::None;
  certain.number = entry.sighting.number;
  certain.count = entry.sighting.count;
  entry.sighting = certain;
  entry.is_published = false;
  publish();
}

void HazardLog::confirm_at(HazardKind kind, const EarlierCall& call) {
  const auto found = entries_.find({kind, call.site, 0});
  if (found != entries_.end()) confirm(found->second.sighting);
}

void HazardLog::count(Counted kind, std::uint64_t more) {
  if (more > 0) publish_if_due(counts_.at(static_cast<std::size_t>(kind)) += more);
}

void HazardLog::publish_if_due(std::uint64_t new_count) {
  constexpr std::uint64_t kEveryOneUpTo = 64;
  constexpr std::chrono::milliseconds kPeriod{200};
  if (new_count <= kEveryOneUpTo || TimeBudget::Clock::now() - published_at_ > kPeriod) publish();
}

void HazardLog::publish() {
  std::vector<HazardSighting> sightings;
  for (auto& keyed : entries_) {
    if (!keyed.second.is_published) sightings.push_back(keyed.second.sighting);
    keyed.second.is_published = true;
  }
  std::vector<Count> counts;
  for (std::size_t i = 0; i < kCountedKinds; ++i) {
    if (counts_[i] != published_counts_[i]) counts.push_back({static_cast<Counted>(i), counts_[i]});
  }
  published_counts_ = counts_;
  publisher_.publish(sightings, counts);
  published_at_ = TimeBudget::Clock::now();
}

}  // namespace jx
