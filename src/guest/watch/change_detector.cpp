#include "guest/watch/change_detector.hpp"

#include <cstring>

namespace jx {
namespace {

constexpr std::size_t kMostComparisons = 4096;
constexpr std::size_t kMostComparedBytes = std::size_t{1} << 20U;

/// Lets us read guarded pages, and charges the time to the budget.
class PageReader {
 public:
  PageReader(PageGuard& guard, TimeBudget& budget, AddressRange range)
      : guard_(guard), budget_(budget), range_(range) {
    guard_.lend(range_, Protection::ReadOnly);
  }
  PageReader(const PageReader&) = delete;
  PageReader& operator=(const PageReader&) = delete;

  ~PageReader() {
    guard_.take_back(range_, Protection::ReadOnly);
    budget_.charge_since(start_);
  }

  /// A page that the guard could not protect may not be mapped at all.
  bool can_read(Address address) const {
    return guard_.status_of(address).protection == Protection::ReadOnly;
  }

  /// Calls `visit` with the part of the range on each page, while it returns true.
  template <class Visit>
  void for_each_part(Visit visit) const {
    for (Address at = range_.begin; at < range_.end; at = page_start(at) + page_bytes()) {
      if (can_read(at) && !visit(range_.within({at, page_start(at) + page_bytes()}))) return;
    }
  }

 private:
  PageGuard& guard_;
  TimeBudget& budget_;
  AddressRange range_;
  TimeBudget::Clock::time_point start_ = TimeBudget::Clock::now();
};

}  // namespace

bool ChangeDetector::take(Copy& copy, AddressRange range) {
  if (range.empty() || budget_.is_spent()) return false;
  const PageReader reader(guard_, budget_, range);
  copy = {range, std::vector<std::uint8_t>(range.size()), guard_.now()};
  reader.for_each_part([&](AddressRange part) {
    std::memcpy(&copy.bytes[part.begin - range.begin], pointer_to(part.begin), part.size());
    return true;
  });
  return true;
}

Address ChangeDetector::first_change_from(const Copy& copy, AddressRange range) {
  Address change = range.end;
  PageReader(guard_, budget_, range.within(copy.range)).for_each_part([&](AddressRange part) {
    const std::uint8_t* was = &copy.bytes[part.begin - copy.range.begin];
    if (!guard_.is_sealed_since(part.begin, copy.taken_at) ||
        std::memcmp(was, pointer_to(part.begin), part.size()) == 0) {
      return true;
    }
    const auto* is = static_cast<const std::uint8_t*>(pointer_to(part.begin));
    const std::uint8_t* differs = std::mismatch(is, is + part.size(), was).first;
    if (differs != is + part.size()) change = address_of(differs);
    return change == range.end;
  });
  return change;
}

void ChangeDetector::take_baseline(Id buffer, AddressRange part) {
  File& file = files_[buffer];
  if (!file.baseline.bytes.empty()) return;
  if (baseline_bytes_ + part.size() <= kMostBaselineBytes && take(file.baseline, part)) {
    baseline_bytes_ += part.size();
  }
}

void ChangeDetector::drop_baseline(File& file) {
  baseline_bytes_ -= file.baseline.bytes.size();
  file.baseline = {};
}

void ChangeDetector::note_writer(Id buffer, Position position) {
  const auto found = files_[buffer].writers.try_emplace(position.stream);
  Writers& writers = found.first->second;
  if (found.second) writers.first = first_writers_.add(position, {buffer, position.stream});
  writers.last_tick = position.tick;
}

std::set<Id> ChangeDetector::after_wait(const StreamOrder& order) {
  std::set<Id> passed;
  for (const BufferInStream written : first_writers_.take_ended(order)) {
    passed.insert(written.buffer);
    auto& writers = files_.at(written.buffer).writers;
    const Position next{written.stream, order.ended(written.stream) + 1};
    if (next.tick > writers.at(written.stream).last_tick) {
      writers.erase(written.stream);
    } else {
      writers.at(written.stream).first = first_writers_.add(next, written);
    }
  }
  for (const Id buffer : passed) {
    File& file = files_.at(buffer);
    end_comparisons(buffer);
    drop_baseline(file);
    if (file.writers.empty()) files_.erase(buffer);
  }
  return passed;
}

void ChangeDetector::forget(Id buffer) {
  const auto found = files_.find(buffer);
  if (found == files_.end()) return;
  drop_baseline(found->second);
  for (const auto& writers : found->second.writers) first_writers_.remove(writers.second.first);
  being_compared_.erase(buffer);
  files_.erase(found);
}

Address ChangeDetector::first_change(Id buffer, AddressRange range) {
  const auto found = files_.find(buffer);
  if (found != files_.end() && !found->second.baseline.bytes.empty()) {
    return first_change_from(found->second.baseline, range);
  }
  return range.end;
}

void ChangeDetector::compare_later(Id buffer, AddressRange range, const HazardSighting& sighting,
                                   bool since_baseline) {
  File& file = files_[buffer];
  const bool has_room = file.comparisons.size() < kMostComparisons;
  // The baseline serves for what is too much to copy.
  const AddressRange copied =
      range.within(AddressRange::of(range.begin, since_baseline ? 0 : kMostComparedBytes));
  Comparison comparison{sighting, {}, {copied.end, range.end}};
  const bool is_taken = has_room && (since_baseline || take(comparison.copy, copied));
  // The GPU may have written since the caller looked, and before the copy was taken.
  if (is_taken && !since_baseline && first_change(buffer, copied) < copied.end)
    return log_.confirm(sighting);
  may_be_comparing_ = true;
  if (is_taken) {
    file.comparisons.push_back(std::move(comparison));
    being_compared_.insert(buffer);
  }
  if (!is_taken || file.baseline.bytes.empty()) log_.count(Counted::Uncompared);
}

void ChangeDetector::end_comparisons(Id buffer) {
  if (being_compared_.erase(buffer) == 0) return;
  for (const Comparison& comparison : std::exchange(files_.at(buffer).comparisons, {})) {
    const Copy& copy = comparison.copy;
    const AddressRange rest = comparison.rest;
    if ((!copy.range.empty() && first_change_from(copy, copy.range) < copy.range.end) ||
        (!rest.empty() && first_change(buffer, rest) < rest.end)) {
      log_.confirm(comparison.sighting);
    } else if (!is_sealed(copy, copy.range) || !is_sealed(files_.at(buffer).baseline, rest)) {
      log_.count(Counted::Uncompared);
    }
  }
}

void ChangeDetector::end_all_comparisons() {
  while (!being_compared_.empty()) end_comparisons(*being_compared_.begin());
  may_be_comparing_ = false;
}

bool ChangeDetector::is_sealed(const Copy& copy, AddressRange range) const {
  range = range.within(copy.range);
  for (Address at = range.begin; at < range.end; at = page_start(at) + page_bytes()) {
    if (!guard_.is_sealed_since(at, copy.taken_at)) return false;
  }
  return true;
}

}  // namespace jx
