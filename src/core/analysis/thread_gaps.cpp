// How the time between a thread's calls is shared out among its lines.

#include "base/sorting.hpp"
#include "core/analysis/thread_time.hpp"

namespace jx {
namespace {

/// A gap with this many looks, or ticks, goes by its own.
constexpr std::size_t kEnoughOwnSamples = 4;
constexpr double kLongGapUs = 4000;

/// With no sample, a gap shorter than this is the work of getting the next call ready.
constexpr double kCallsOwnUs = 500;

/// Launches from one line that come this close together are one run.
constexpr double kRunOfLaunchesUs = 1000;

struct Gap {
  Span span;
  std::uint32_t before = 0;
  std::uint32_t after = 0;
  bool is_run = false;
  double cpu_share = 0;         ///< By the thread's CPU clock, since its last visit.
  const Visit* next = nullptr;  ///< The visit that ends the gap, if one does.
  bool hides_launches = false;  ///< It has launches whose lines were not recorded.
  std::size_t first_look = 0;
  std::size_t end_look = 0;

  auto key() const { return std::make_tuple(before, after, is_run); }
};

std::vector<Gap> gaps_of(const ThreadEvents& events) {
  std::vector<Gap> gaps;
  std::optional<Enqueue> last = events.resumes_from;
  if (!last && !events.looks.empty()) last = Enqueue{events.looks.front()->span.start_us};
  double cpu_share = 1;
  bool follows_step = false;
  bool hides_launches = false;
  const auto reach = [&](double us, std::uint32_t path, const Visit* visit) {
    const Enqueue from = last.value_or(Enqueue{us});
    const bool is_run =
        follows_step && visit == nullptr && from.path == path && us < from.at_us + kRunOfLaunchesUs;
    if (is_run && gaps.back().is_run) {
      gaps.back().span.end_us = us;
    } else {
      gaps.push_back({{from.at_us, us},
                      from.path,
                      path,
                      is_run,
                      cpu_share,
                      visit,
                      std::exchange(hides_launches, false)});
    }
    last = Enqueue{std::max(from.at_us, visit != nullptr ? visit->span.end_us : us), 0, path};
    follows_step = visit == nullptr;
    if (visit != nullptr) cpu_share = std::min(1.0, visit->cpu_share_after);
  };
  auto step = events.steps.begin();
  const auto reach_steps_before = [&](const Visit* visit) {
    for (;
         step != events.steps.end() && (visit == nullptr || (*step)->at_us < visit->span.start_us);
         ++step) {
      if ((*step)->path != 0) reach((*step)->at_us, (*step)->path, nullptr);
      hides_launches = hides_launches || (*step)->path == 0;
    }
  };
  for (const Visit* visit : events.visits) {
    reach_steps_before(visit);
    reach(visit->span.start_us, visit->path, visit);
  }
  reach_steps_before(nullptr);
  if (last && !events.looks.empty())
    gaps.push_back(
        {{last->at_us, events.looks.back()->span.end_us}, last->path, 0, false, cpu_share});
  return gaps;
}

/// The samples of some gaps. Each has its weight, and its weight times its place in the gap.
struct Pool {
  std::map<Doing, std::pair<double, double>> looks;
  std::map<Doing, std::pair<double, double>> ticks;

  void add(const Look& look, const Gap& gap) {
    const bool is_tick = look.kind == SampleKind::Tick;
    const double weight = is_tick ? 1 : look.span.length_us();
    if (weight <= 0) return;
    auto& sums = (is_tick ? ticks : looks)[doing_in(look)];
    sums.first += weight;
    sums.second += weight * (look.span.end_us - gap.span.start_us) / gap.span.length_us();
  }

  static Doing doing_in(const Look& look) {
    return {look.path, look.kind == SampleKind::Asleep ? Activity::Asleep : Activity::Computing,
            look.woken_by};
  }
};

class GapSharer {
 public:
  GapSharer(const ThreadEvents& events, Index& index)
      : looks_(events.looks), index_(index), gaps_(gaps_of(events)) {}

  ThreadTime share() {
    std::size_t look = 0;
    for (Gap& gap : gaps_) {
      // A look is taken at the end of the time that it stands for.
      while (look < looks_.size() && looks_[look]->span.end_us <= gap.span.start_us) ++look;
      gap.first_look = look;
      while (look < looks_.size() && looks_[look]->span.end_us <= gap.span.end_us) ++look;
      gap.end_look = look;
      add_to_pool(gap);
    }
    for (const Gap& gap : gaps_) {
      if (has_own_looks(gap)) {
        add_own_looks(gap);
      } else if (gap.span.length_us() > 0) {
        add_by_pool(gap);
      }
      if (gap.next != nullptr) add_visit(*gap.next);
    }
    return std::move(time_);
  }

 private:
  template <class Visitor>
  void for_each_sample(const Gap& gap, bool ticks, Visitor visit) const {
    for (std::size_t i = gap.first_look; i < gap.end_look; ++i) {
      const Look& look = *looks_[i];
      // A tick whose stack was lost says nothing.
      if ((look.kind == SampleKind::Tick) == ticks && (!ticks || look.path != 0)) visit(look);
    }
  }

  double looked_us(const Gap& gap) const {
    double us = 0;
    for_each_sample(gap, false, [&](const Look& look) { us += look.span.length_us(); });
    return us;
  }

  bool has_own_looks(const Gap& gap) const {
    return gap.span.length_us() >= kLongGapUs && looked_us(gap) > gap.span.length_us() / 2;
  }

  std::vector<const Look*> own_ticks(const Gap& gap) const {
    std::vector<const Look*> ticks;
    for_each_sample(gap, true, [&](const Look& tick) { ticks.push_back(&tick); });
    if (ticks.size() < kEnoughOwnSamples || !has_own_looks(gap)) ticks.clear();
    return ticks;
  }

  void add_to_pool(const Gap& gap) {
    if (gap.first_look == gap.end_look) return;
    const auto add = [&](const Look& look) { pools_[gap.key()].add(look, gap); };
    if (!has_own_looks(gap)) for_each_sample(gap, false, add);
    if (own_ticks(gap).empty()) for_each_sample(gap, true, add);
  }

  std::uint32_t unsampled_path(const Gap& gap) {
    const bool is_calls_own = gap.is_run || gap.span.length_us() < kCallsOwnUs;
    return is_calls_own && !gap.hides_launches ? gap.after
                                               : index_.path_between(gap.before, gap.after);
  }

  /// The ticks place the looks that found the thread running and had no stack.
  std::shared_ptr<const Mix> mix_of(const Gap& gap, bool is_only_computing) {
    const std::uint32_t unsampled = unsampled_path(gap);
    auto& mix = mixes_[std::make_tuple(gap.key(), unsampled, is_only_computing)];
    if (mix != nullptr) return mix;
    const Pool& pool = pools_[gap.key()];
    auto weights =
        is_only_computing || pool.looks.empty() ? decltype(pool.looks){{{}, {1, 0}}} : pool.looks;
    double ticks = 0;
    for (const auto& tick : pool.ticks) ticks += tick.second.first;
    if (const auto unplaced = weights.find({}); unplaced != weights.end() && ticks > 0) {
      const double each = unplaced->second.first / ticks;
      weights.erase(unplaced);
      for (const auto& tick : pool.ticks) {
        weights[tick.first].first += each * tick.second.first;
        weights[tick.first].second += each * tick.second.second;
      }
    }
    Mix shares;
    double whole = 0;
    for (const auto& entry : weights) whole += entry.second.first;
    for (const auto& entry : weights) shares.emplace_back(entry.first, entry.second.first / whole);
    sort_by(shares, [&](const auto& share) {
      return weights[share.first].second / weights[share.first].first;
    });
    for (auto& share : shares)
      share.first.path = share.first.path != 0 ? share.first.path : unsampled;
    return mix = std::make_shared<const Mix>(std::move(shares));
  }

  void add_mix(const Span& span, const std::shared_ptr<const Mix>& mix) {
    time_.add(span, mix->front().first, mix->size() > 1 ? mix : nullptr);
  }

  void add_by_pool(const Gap& gap) {
    const bool is_short = gap.is_run || gap.span.length_us() < kCallsOwnUs;
    const auto pool = pools_.find(gap.key());
    if (is_short || (pool != pools_.end() && !pool->second.looks.empty()))
      return add_mix(gap.span, mix_of(gap, false));
    const double parting_us = gap.span.start_us + gap.cpu_share * gap.span.length_us();
    add_mix({gap.span.start_us, parting_us}, mix_of(gap, true));
    time_.add(gap.span, {unsampled_path(gap), Activity::Asleep});
  }

  void add_own_looks(const Gap& gap) {
    const double scale = gap.span.length_us() / looked_us(gap);
    const std::vector<const Look*> ticks = own_ticks(gap);
    auto tick = ticks.begin();
    Span span{0, gap.span.start_us};
    Span unplaced{span.end_us, span.end_us};
    const auto add_unplaced = [&] {
      if (unplaced.length_us() > 0) add_mix(unplaced, mix_of(gap, true));
    };
    for_each_sample(gap, false, [&](const Look& look) {
      span = Span{span.end_us, span.end_us + scale * look.span.length_us()}.within(gap.span);
      Doing doing = Pool::doing_in(look);
      if (doing.path == 0 && doing.activity == Activity::Computing) {
        if (ticks.empty()) return void(unplaced.end_us = span.end_us);
        const double at_us = look.span.end_us;
        while (tick + 1 != ticks.end() && tick[0]->span.end_us + tick[1]->span.end_us < 2 * at_us)
          ++tick;
        doing.path = (*tick)->path;
      }
      add_unplaced();
      unplaced = {span.end_us, span.end_us};
      if (doing.path == 0) doing.path = unsampled_path(gap);
      time_.add(span, doing);
    });
    add_unplaced();
  }

  /// A call's overhead counts as transfer where it copies, and otherwise as computing.
  void add_visit(const Visit& visit) {
    const bool copies = (visit.kinds & visit_kind::kCopy) != 0;
    const auto add_until = [&](double us, Activity activity) {
      time_.add(Span{visit.span.start_us, visit.span.start_us + us}.within(visit.span),
                {visit.path, activity});
    };
    add_until(visit.wait_us, Activity::Waiting);
    add_until(copies ? visit.blocked_us : visit.wait_us + visit.transfer_us,
              Activity::Transferring);
    time_.add(visit.span, {visit.path});
  }

  using GapKey = decltype(Gap().key());

  const std::vector<const Look*>& looks_;
  Index& index_;
  std::vector<Gap> gaps_;
  std::map<GapKey, Pool> pools_;
  std::map<std::tuple<GapKey, std::uint32_t, bool>, std::shared_ptr<const Mix>> mixes_;
  ThreadTime time_;
};

}  // namespace

ThreadTime ThreadTime::of(const ThreadEvents& events, Index& index) {
  return GapSharer(events, index).share();
}

}  // namespace jx
