#include "core/analysis/excerpts.hpp"

#include <cmath>

#include "base/sorting.hpp"
#include "base/stats/summary.hpp"
#include "core/analysis/frame_passes.hpp"
#include "core/analysis/sums.hpp"

namespace jx {
namespace {

constexpr std::size_t kCallsInExcerpt = 1200;
constexpr std::size_t kFewestFrames = 4;
constexpr std::size_t kMostFrames = 12;
constexpr std::size_t kMostExcerpts = 16;
constexpr std::size_t kMostCallsKept = 30000;
constexpr double kVeryLongFrame = 3;

/// A gap that is shorter than this goes to one line.
constexpr double kShortGapUs = 60;

double issued_us(const Work* work) {
  return static_cast<double>(work->issued_ns) / 1e3;
}

auto first_call_from(const Timeline& timeline, double us) {
  return std::partition_point(timeline.calls.begin(), timeline.calls.end(),
                              [&](const TimedCall& call) { return call.span.start_us < us; });
}

std::size_t calls_in(const Timeline& timeline, const Span& span) {
  return static_cast<std::size_t>(first_call_from(timeline, span.end_us) -
                                  first_call_from(timeline, span.start_us));
}

void add_work(const Work& work, ExcerptStep& step) {
  step.work = step.pieces++ == 0 ? work.span() : step.work.with(work.span());
  if (step.kind == CallKind::GraphLaunch && work.kind != WorkKind::Kernel) {
    step.blocks_inside = step.blocks_inside || work.to == MemoryKind::Pageable;
    return;
  }
  step.size = std::max(step.size, work.size);
  step.from = work.from;
  step.to = work.to;
}

class ExcerptMaker {
 public:
  ExcerptMaker(TimelineView& view, std::uint32_t crew) : view_(view), crew_(crew) {}

  /// `ends_us` has the start of the first frame and the end of each.
  Excerpt make(const std::vector<double>& ends_us) {
    if (issued_.empty()) {
      issued_ = pointers_to(view_.timeline.work);
      sort_by(issued_, [](const Work* work) { return work->issued_ns; });
    }
    excerpt_ = {{{}},
                ends_us.front(),
                ends_us.back() - ends_us[Excerpt::kLeadIn],
                static_cast<double>(ends_us.size() - 1 - Excerpt::kLeadIn)};
    places_ = {{crew_, 0}};
    reached_us_ = ends_us.front();
    auto call = first_call_from(view_.timeline, reached_us_);
    for (auto end_us = ends_us.begin() + 1; end_us != ends_us.end(); ++end_us) {
      for (const auto next = first_call_from(view_.timeline, *end_us); call != next; ++call)
        add_call(*call);
      add_gap_until(*end_us);
      add_stretch(0, {}).ends_frame = true;
    }
    return std::move(excerpt_);
  }

 private:
  void add_call(const TimedCall& call) {
    ExcerptStep step{call};
    for (auto work = std::partition_point(
             issued_.begin(), issued_.end(),
             [&](const Work* one) { return issued_us(one) < call.span.start_us; });
         work != issued_.end() && issued_us(*work) == call.span.start_us; ++work) {
      if ((*work)->thread == call.thread) add_work(**work, step);
    }
    const std::vector<std::uint32_t>& process_of = view_.timeline.process_of;
    if (process_of[call.thread] != process_of[crew_]) {
      excerpt_.foreign_work_us += step.work.length_us();
      return;
    }
    const auto crew = crews_.try_emplace(call.thread);
    if (crew.second)
      crew.first->second = view_.works_for(call.thread, crew_) ? crew_ : view_.crew_of(call.thread);
    const std::size_t place = places_.try_emplace(crew.first->second, places_.size()).first->second;
    excerpt_.crews.resize(places_.size());
    if (place == 0) {
      add_gap_until(call.span.start_us);
      reached_us_ = std::max(reached_us_, call.span.end_us);
    }
    excerpt_.crews[place].push_back(step);
  }

  void add_gap_until(double us) {
    const Span gap{reached_us_, us};
    if (gap.length_us() <= 0) return;
    std::vector<std::pair<Doing, double>> parts;
    view_.time_of_crew(crew_).for_each_within(gap, [&](const Span& part, const Doing& doing) {
      const auto known = std::find_if(parts.begin(), parts.end(), [&](const auto& one) {
        return one.first.path == doing.path && one.first.activity == doing.activity;
      });
      (known != parts.end() ? *known : parts.emplace_back(doing, 0)).second += part.length_us();
    });
    if (gap.length_us() < kShortGapUs && !parts.empty()) {
      sort_by(parts, [](const auto& part) { return -part.second; });
      parts = {{parts.front().first, gap.length_us()}};
    }
    for (const auto& part : parts) add_stretch(part.second, part.first);
    if (us > reached_us_ + 1e-3) add_stretch(us - reached_us_, {});
    reached_us_ = us;
  }

  ExcerptStep& add_stretch(double us, const Doing& doing) {
    ExcerptStep& step = excerpt_.crews[0].emplace_back();
    step.span = {reached_us_, reached_us_ + us};
    step.path = doing.path;
    step.is_asleep = doing.activity == Activity::Asleep;
    reached_us_ = step.span.end_us;
    return step;
  }

  TimelineView& view_;
  std::uint32_t crew_;
  std::vector<const Work*> issued_;
  std::map<std::uint32_t, std::uint32_t> crews_;  // by thread

  Excerpt excerpt_;
  std::map<std::uint32_t, std::size_t> places_;  // by crew
  double reached_us_ = 0;
};

}  // namespace

std::uint64_t ExcerptGroup::count(double us, std::size_t frames, std::size_t calls) {
  counted_frames_ += static_cast<double>(frames);
  counted_us_ += us;
  most_calls_ = std::max(most_calls_, calls);
  ++counted_;
  thin();
  return counted_ - 1;
}

void ExcerptGroup::keep(std::uint64_t number, Excerpt excerpt) {
  kept_[number] = std::move(excerpt);
}

/// A host's speed drifts, so a few excerpts can be slower or quicker than the run. The weights lean
/// towards the other kind until the mean frames agree.
std::vector<std::pair<const Excerpt*, double>> ExcerptGroup::weighted() const {
  constexpr double kMostLean = 6;
  constexpr int kHalvings = 20;
  std::vector<std::pair<const Excerpt*, double>> all;
  if (counted_us_ <= 0) return all;
  const double frame_us = counted_us_ / counted_frames_;
  double low = -kMostLean;
  double high = kMostLean;
  double kept_us = 0;
  for (int i = 0; i < kHalvings; ++i) {
    const double lean = (low + high) / 2;
    double frames = 0;
    kept_us = 0;
    all.clear();
    for (const auto& kept : kept_) {
      const Excerpt& one = kept.second;
      const double slowness = std::min(one.counted_us / one.counted_frames / frame_us, 3.0);
      const double weight = all.emplace_back(&one, std::exp(lean * slowness)).second;
      kept_us += weight * one.counted_us;
      frames += weight * one.counted_frames;
    }
    (kept_us > frames * frame_us ? high : low) = lean;
  }
  if (kept_us <= 0) return {};
  for (auto& one : all) one.second *= counted_us_ / kept_us;
  return all;
}

void ExcerptGroup::thin() {
  const std::size_t most = std::clamp<std::size_t>(kMostCallsKept / most_calls_, 1, kMostExcerpts);
  while (counted_ > most * stride_) {
    stride_ *= 2;
    for (auto next = kept_.begin(); next != kept_.end();)
      next = keeps(next->first) ? std::next(next) : kept_.erase(next);
  }
}

void ExcerptGroup::add(ExcerptGroup other) {
  counted_us_ += other.counted_us_;
  counted_frames_ += other.counted_frames_;
  most_calls_ = std::max(most_calls_, other.most_calls_);
  for (auto& excerpt : other.kept_) {
    const std::uint64_t number = (counted_ + excerpt.first + stride_ - 1) / stride_ * stride_;
    keep(number, std::move(excerpt.second));
  }
  counted_ += other.counted_;
  thin();
}

void Excerpts::add(TimelineView& view, std::uint32_t crew, std::vector<double> ends_us,
                   double from_us) {
  ends_us.erase(ends_us.begin(), std::lower_bound(ends_us.begin(), ends_us.end(), from_us));
  if (is_too_large || ends_us.size() <= Excerpt::kLeadIn + kFewestFrames / 2) return;
  const std::size_t frames = ends_us.size() - 1;
  const std::size_t calls_a_frame =
      calls_in(view.timeline, {ends_us.front(), ends_us.back()}) / frames;
  if (calls_a_frame > kMostCallsInFrame || view.crews().size() > kMostCrews) {
    *this = {{}, true};
    return;
  }
  const std::size_t each =
      std::clamp(kCallsInExcerpt / (calls_a_frame + 1), kFewestFrames, kMostFrames);
  const std::vector<double> periods_us = gaps_between(ends_us);
  const double very_long_us = kVeryLongFrame * median(periods_us);
  struct Choice {
    ExcerptGroup* group;
    std::uint64_t number;
    std::vector<double> ends_us;
  };
  std::vector<Choice> choices;
  for (std::size_t first = Excerpt::kLeadIn, end = 0; first < frames; first = end) {
    end = first + each + kFewestFrames > frames ? frames : first + each;
    const bool is_long =
        *std::max_element(periods_us.data() + first, periods_us.data() + end) > very_long_us;
    ExcerptGroup& group = groups.at(is_long ? 1 : 0);
    const std::uint64_t number =
        group.count(ends_us[end] - ends_us[first], end - first,
                    calls_in(view.timeline, {ends_us[first - Excerpt::kLeadIn], ends_us[end]}));
    if (group.keeps(number))
      choices.push_back({&group, number, {&ends_us[first - Excerpt::kLeadIn], &ends_us[end] + 1}});
  }
  ExcerptMaker maker(view, crew);
  for (const Choice& choice : choices) {
    if (choice.group->keeps(choice.number))
      choice.group->keep(choice.number, maker.make(choice.ends_us));
  }
}

void Excerpts::add(Excerpts other) {
  is_too_large = is_too_large || other.is_too_large;
  for (std::size_t i = 0; i < groups.size(); ++i) groups.at(i).add(std::move(other.groups.at(i)));
}

}  // namespace jx
