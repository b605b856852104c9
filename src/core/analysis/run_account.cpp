#include "core/analysis/run_account.hpp"

#include <cmath>

namespace jx {

void LoopAccount::add_totals(TimelineView& view, const Span& fresh, double skip_us,
                             int multiprocessors) {
  const Span passed = loop ? loop->steady : Span{skip_us, skip_us};
  const Span rest = Span{passed.end_us, fresh.end_us}.within(fresh);
  steady.add_gpu(view.timeline, passed.within(fresh), multiprocessors);
  after.add_gpu(view.timeline, rest, multiprocessors);
  if (loop) steady.costs.add(view, loop->marker.crew, passed.within(fresh));
  if (loop && std::isfinite(rest.end_us)) after.costs.add(view, loop->marker.crew, rest);
  for (const Visit& visit : view.timeline.visits) {
    const double end_us = visit.span.end_us;
    if (end_us > fresh.end_us) continue;
    (end_us <= passed.start_us ? before : end_us <= passed.end_us ? steady : after).add(visit);
  }
}

void LoopAccount::add_frames(FoundLoop found, TimelineView& view, const Span& fresh) {
  std::vector<double>& ends_us = found.ends_us;
  loop->marker = found.marker;
  ends_us.erase(std::upper_bound(ends_us.begin() + 1, ends_us.end(), fresh.end_us), ends_us.end());
  if (ends_us.size() < 2) return;
  steady += std::exchange(after, {});
  loop->steady.end_us = ends_us.back();
  loop->frames += ends_us.size() - 1;
  frames.add(view, found.marker.crew, ends_us, fresh.start_us);
  excerpts.add(view, found.marker.crew, ends_us, fresh.start_us);
}

void LoopAccount::thin() {
  constexpr std::size_t kMostSamples = 8192;
  for (auto& line : before.lines) line.second.each_us.thin(1);
  for (Totals* totals : {&steady, &after}) {
    for (auto& line : totals->lines) line.second.each_us.thin(kMostSamples);
  }
  frames.periods_us.thin(kMostSamples);
}

bool LoopAccount::only_prepares() const {
  const double kernel_us = steady.kernel_us.greatest().second;
  double later_us = after.kernel_us.greatest().second;
  bool blocks_elsewhere = false;
  for (const auto& line : after.lines) {
    // The loop's own lines may come after its marker, as the rest of its last pass.
    const bool is_own = steady.lines.count(line.first) != 0;
    later_us -= is_own ? line.second.wait_us : 0;
    blocks_elsewhere |= !is_own && line.second.kinds != visit_kind::kAllocation;
  }
  if (loop->marker.is_named || !blocks_elsewhere || after.launches == 0) return false;
  const bool warms_up =
      loop->frames < kEnoughFrames && later_us >= kernel_us / static_cast<double>(loop->frames) / 2;
  // Loading a model uploads and converts its layers, which is less work than to run it once.
  return warms_up || (later_us >= kernel_us && kernel_us < span.length_us() / 2 &&
                      later_us >= steady.busy_us.greatest().second / 10);
}

void RunAccount::add(TimelineView& view, const LoopRules& rules, double until_us,
                     int multiprocessors) {
  const Span fresh{added_until_us_, until_us};
  for (const auto& crew : view.crews()) add_loops_of(crew.first, view, rules, fresh);
  loopless_.add_totals(view, fresh, rules.skip_us, multiprocessors);
  for (LoopAccount& account : loops_)
    account.add_totals(view, fresh, rules.skip_us, multiprocessors);
  const auto widen = [&](const Span& span) { whole_ = whole_.value_or(span).with(span); };
  for (const Work& work : view.timeline.work) widen(work.span());
  for (const Visit& visit : view.timeline.visits) widen(visit.span);
  added_until_us_ = std::max(added_until_us_, until_us);
}

void RunAccount::add_loops_of(std::uint32_t crew, TimelineView& view, const LoopRules& rules,
                              const Span& fresh) {
  std::vector<LoopSoFar> so_far;
  for (const LoopAccount& account : loops_) {
    if (account.loop->marker.crew == crew) so_far.push_back(*account.loop);
  }
  const std::vector<FoundLoop> found = find_frame_loops(view, crew, rules, so_far);
  if (found.empty()) return;
  current_[crew] = found.front().marker;
  if (found.front().is_new) take_up(found.front());
  for (LoopAccount& account : loops_) {
    for (const FoundLoop& more : found) {
      if (account.is_of(more.marker)) account.add_frames(more, view, fresh);
    }
  }
}

void RunAccount::take_up(const FoundLoop& found) {
  constexpr std::size_t kMostLoops = 20;
  constexpr std::ptrdiff_t kMostOfOneCrew = 4;
  const auto is_crews = [&](const LoopAccount& one) {
    return one.loop->marker.crew == found.marker.crew;
  };
  const bool is_crew_full = std::count_if(loops_.begin(), loops_.end(), is_crews) >= kMostOfOneCrew;
  if (is_crew_full || loops_.size() >= kMostLoops) {
    const auto worth = [&](const LoopAccount& one) {
      return std::make_pair(is_crew_full && !is_crews(one), one.loop->steady.length_us());
    };
    loops_.erase(std::min_element(loops_.begin(), loops_.end(), [&](const auto& a, const auto& b) {
      return worth(a) < worth(b);
    }));
  }
  LoopAccount& account = loops_.emplace_back(loopless_);
  account.before += std::exchange(account.after, {});
  account.loop = {found.marker, {found.ends_us[0], found.ends_us[0]}, 0, found.first_frame_us};
}

void RunAccount::thin() {
  loopless_.thin();
  for (LoopAccount& account : loops_) account.thin();
}

LoopAccount RunAccount::without_loop(LoopAccount account, double from_us) const {
  for (const auto& line : account.steady.lines) {
    if (const auto rest = account.after.lines.extract(line.first))
      account.before.lines[line.first] += rest.mapped();
  }
  account.before += std::exchange(account.steady, std::exchange(account.after, {}));
  account.was_prepared = std::exchange(account.loop, std::nullopt).has_value();
  if (whole_) account.span = {std::max(whole_->start_us - 1e-3, from_us), whole_->end_us};
  return account;
}

std::vector<LoopAccount> RunAccount::close(double skip_us) {
  std::vector<LoopAccount> accounts;
  std::vector<LoopSoFar> loops;
  for (LoopAccount& account : loops_) {
    if (account.loop->frames == 0 || !account.is_of(current_[account.loop->marker.crew])) continue;
    account.span = account.loop->steady;
    loops.push_back(*account.loop);
    accounts.push_back(std::move(account));
  }
  if (accounts.empty()) return {without_loop(loopless_, skip_us)};
  const auto main = accounts.begin() + static_cast<std::ptrdiff_t>(main_loop_of(loops));
  if (main->only_prepares()) return {without_loop(*main, main->span.end_us)};
  std::rotate(accounts.begin(), main, main + 1);
  const Span span = accounts.front().span;
  const auto is_apart = [&](const LoopAccount& other) {
    return other.loop->frames < kEnoughFrames ||
           other.span.within(span).length_us() <
               std::min(span.length_us(), other.span.length_us()) / 4;
  };
  accounts.erase(std::remove_if(accounts.begin() + 1, accounts.end(), is_apart), accounts.end());
  return accounts;
}

}  // namespace jx
