#pragma once

#include <memory>

#include "core/analysis/timeline.hpp"

namespace jx {

/// What a thread was doing, and where.
struct Doing {
  std::uint32_t path = 0;
  Activity activity = Activity::Computing;
  std::uint32_t woken_by = 0;  ///< The thread that ended a sleep, or 0.

  auto key() const { return std::make_tuple(path, activity, woken_by); }
  bool operator<(const Doing& other) const { return key() < other.key(); }
};

/// Shares that add up to 1, in the order in which they tend to come.
using Mix = std::vector<std::pair<Doing, double>>;

/// One thread's part of a timeline, in order.
struct ThreadEvents {
  std::vector<const Visit*> visits;
  std::vector<const Enqueue*> steps;
  std::vector<const Look*> looks;
  std::optional<Enqueue> resumes_from;  ///< Its last call among those that have left the timeline.
};

/// Every instant of a thread, as stretches that do not overlap.
class ThreadTime {
 public:
  /// Calls fix the ends of each gap, and samples share it out. A long gap goes by its own samples,
  /// and a short one by those of all the gaps between the same two lines.
  static ThreadTime of(const ThreadEvents& events, Index& index);

  /// The time of threads that take turns, as if they were one.
  static ThreadTime of_turns(const std::vector<const ThreadTime*>& threads);

  /// Adds a stretch at the end, less any part of it that is already covered.
  void add(Span span, const Doing& doing, const std::shared_ptr<const Mix>& mix = nullptr);

  /// Calls `visit` with each stretch, cut to `span`, and with what was done in it.
  template <class Visitor>
  void for_each_within(const Span& span, Visitor visit) const {
    for (auto next = first_after(span.start_us);
         next != stretches_.end() && next->span.start_us < span.end_us; ++next) {
      if (next->mix == nullptr) {
        visit(next->span.within(span), next->doing);
        continue;
      }
      double at_us = next->span.start_us;
      for (const auto& share : *next->mix) {
        const Span part{at_us, at_us + share.second * next->span.length_us()};
        if (part.within(span).length_us() > 0) visit(part.within(span), share.first);
        at_us = part.end_us;
      }
    }
  }

  std::uint32_t path_at(double us) const;

 private:
  struct Stretch {
    Span span;
    Doing doing;
    const Mix* mix;  ///< If there is one, it stands in for `doing`.
  };

  std::vector<Stretch>::const_iterator first_after(double us) const;

  std::vector<Stretch> stretches_;
  std::set<std::shared_ptr<const Mix>> mixes_;
};

}  // namespace jx
