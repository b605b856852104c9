#pragma once

#include <array>
#include <map>
#include <tuple>

#include "core/model/sighting.hpp"
#include "guest/watch/time_budget.hpp"

namespace jx {

/// Takes what was found out of the process.
class Publisher {
 public:
  virtual ~Publisher() = default;
  virtual void publish(const std::vector<HazardSighting>& sightings,
                       const std::vector<Count>& counts) = 0;
};

/// Everything that has been found and counted. A new or newly certain hazard is published at once,
/// since the program may be about to abort over it. Counts follow at intervals.
class HazardLog {
 public:
  explicit HazardLog(Publisher& publisher) : publisher_(publisher) {}

  /// Counts the hazard, unless it was last seen with the same `occasion`. Returns whether it is
  /// certain, by now or by an earlier time.
  bool report(const HazardSighting& sighting, std::uint64_t occasion);

  /// Makes certain a hazard that has been reported.
  void confirm(const HazardSighting& sighting);

  /// Makes certain the hazard of this kind that the call has by itself, if there is one.
  void confirm_at(HazardKind kind, const EarlierCall& call);

  void count(Counted kind, std::uint64_t more = 1);

  void publish();

 private:
  struct Entry {
    HazardSighting sighting;
    std::uint64_t occasion = 0;
    bool is_published = false;
  };
  using Key = std::tuple<HazardKind, std::uint32_t, std::uint32_t>;

  static Key key_of(const HazardSighting& sighting);
  void publish_if_due(std::uint64_t new_count);

  Publisher& publisher_;
  std::map<Key, Entry> entries_;
  std::array<std::uint64_t, kCountedKinds> counts_ = {};
  std::array<std::uint64_t, kCountedKinds> published_counts_ = {};
  TimeBudget::Clock::time_point published_at_ = TimeBudget::Clock::now();
};

}  // namespace jx
