#include "guest/watch/stores.hpp"

#include <cstring>
#include <set>

namespace jx {
namespace {

constexpr std::size_t kSampleWidth = 64;
constexpr std::size_t kMostRuns = 64;

/// A number may keep all but one of its bytes, so gaps are measured in words where the type is
/// unknown. A number of eight bytes may keep a whole word.
constexpr std::size_t kWord = 4;
constexpr std::size_t kLargestElement = 8;

/// A gap of this size may be the rest of a row or of a pixel's channels, which others own.
constexpr std::size_t kWideGap = 32;

/// Pointers this close may be to the fields or channels of one element.
constexpr Address kSameElement = 16;

/// Is given each changed cell in the order of their addresses.
class Tally {
 public:
  Tally(std::size_t cell, bool is_element) : cell_(cell), is_element_(is_element) {}

  void add_row(Address offset, const std::uint8_t* before, const std::uint8_t* after,
               std::size_t bytes, bool is_head) {
    Address gap_start = offset;
    const bool is_same = std::memcmp(before, after, bytes) == 0;
    for (std::size_t at = 0; !is_same && at < bytes; at += cell_) {
      const std::size_t size = std::min(cell_, bytes - at);
      if (!differ(before + at, after + at, size)) continue;
      if (offset + at > gap_start && !stores_.hull.empty())
        note_gap({gap_start, offset + at}, gap_start > offset, is_head);
      note_change(AddressRange::of(offset + at, size), before + at, after + at);
      gap_start = offset + at + size;
    }
    if (!stores_.hull.empty() && offset + bytes - gap_start >= kWideGap) is_solid_ = false;
  }

  std::optional<Stores> result(std::size_t head) {
    if (stores_.hull.empty()) return std::nullopt;
    stores_.has_random_gaps = gap_lengths_.size() >= kRandomLengths;
    const bool has_long_numbers = !is_element_ && head_gaps_ > 0 && is_alternating_;
    stores_.stride = has_long_numbers ? kLargestElement : cell_;
    // Gaps that come regularly are the other channels of an image, or a structure's other fields.
    if (first_gap_ != 0 && !has_long_numbers && run_lengths_.size() < kRandomLengths)
      stores_.solid.end = std::min(stores_.solid.end, first_gap_);
    const Address lead = stores_.hull.begin;
    const Address usual_gap = lead < head ? longest_head_gap_ : longest_step_;
    stores_.start_at_pointer = lead == 0 ||
                               (lead == kWord && (has_long_numbers || is_one_long_number())) ||
                               (stores_.has_random_gaps && lead <= usual_gap);
    return stores_;
  }

 private:
  static constexpr std::size_t kRandomLengths = 4;

  static bool differ(const std::uint8_t* before, const std::uint8_t* after, std::size_t size) {
    unsigned bits = 0;
    for (std::size_t i = 0; i < size; ++i) bits |= static_cast<unsigned>(before[i] ^ after[i]);
    return bits != 0;
  }

  bool is_one_long_number() const { return !is_element_ && stores_.hull.end == kLargestElement; }

  void note_gap(AddressRange gap, bool is_whole, bool is_head) {
    if (is_whole && gap_lengths_.size() < kRandomLengths) gap_lengths_.insert(gap.size());
    if (gap.size() >= kWideGap) is_solid_ = false;
    if (first_gap_ == 0) first_gap_ = gap.begin;
    if (!is_head) return;
    const std::size_t run = gap.begin - std::max(last_gap_end_, stores_.hull.begin);
    if (is_solid_ && head_gaps_ > 0 && run_lengths_.size() < kRandomLengths)
      run_lengths_.insert(run);
    if (is_solid_) is_alternating_ = is_alternating_ && run == kWord && gap.size() == kWord;
    if (is_solid_) ++head_gaps_;
    last_gap_end_ = gap.end;
    longest_head_gap_ = std::max(longest_head_gap_, gap.size());
  }

  void note_change(AddressRange cell, const std::uint8_t* before, const std::uint8_t* after) {
    if (stores_.hull.empty()) stores_.hull = stores_.solid = cell;
    if (cell.begin > stores_.hull.end)
      longest_step_ = std::max(longest_step_, cell.begin - stores_.hull.end);
    stores_.hull.end = cell.end;
    if (is_solid_) stores_.solid.end = cell.end;
    if (is_element_) return add_run(cell);
    for (std::size_t i = 0; i < cell.size() && stores_.changed.size() < kMostRuns; ++i) {
      if (before[i] != after[i]) add_run(AddressRange::of(cell.begin + i, 1));
    }
  }

  void add_run(AddressRange run) {
    std::vector<AddressRange>& runs = stores_.changed;
    if (!runs.empty() && runs.back().end == run.begin) {
      runs.back().end = run.end;
    } else if (runs.size() < kMostRuns) {
      runs.push_back(run);
    }
  }

  std::size_t cell_;
  bool is_element_;
  Stores stores_;
  bool is_solid_ = true;
  bool is_alternating_ = true;  // Every other word changed.
  std::size_t head_gaps_ = 0;
  Address first_gap_ = 0;
  Address last_gap_end_ = 0;
  std::set<std::size_t> run_lengths_;
  std::size_t longest_head_gap_ = 0;
  std::size_t longest_step_ = 0;
  std::set<std::size_t> gap_lengths_;
};

/// The solid range without its first and last cells, of which only a part may be written.
AddressRange inside_of(AddressRange solid) {
  if (solid.size() <= 2 * kLargestElement) return {};
  return {solid.begin + kLargestElement, solid.end - kLargestElement};
}

AddressRange moved(AddressRange range, Address distance) {
  return {range.begin + distance, range.end + distance};
}

}  // namespace

std::vector<SampledRows> rows_to_sample(std::size_t bytes, std::size_t head) {
  const std::size_t samples = std::max<std::size_t>(head / kSampleWidth / 4, 1);
  if (bytes <= 2 * head) return {{0, bytes, bytes}};
  std::vector<SampledRows> rows = {{0, head, head}};
  for (std::size_t start = head; start + kSampleWidth <= bytes;) {
    const std::size_t end = std::min(bytes, start * 128) / kLargestElement * kLargestElement;
    // An odd multiple of the width comes to each column of an image in turn.
    const std::size_t pitch = ((end - start) / samples / kSampleWidth | 1U) * kSampleWidth;
    const std::size_t count = (end - start - kSampleWidth) / pitch + 1;
    rows.push_back({end - kSampleWidth - (count - 1) * pitch, kSampleWidth, pitch, count});
    start = end;
  }
  return rows;
}

std::optional<Stores> stores_between(const std::uint8_t* before, const std::uint8_t* after,
                                     const std::vector<SampledRows>& rows, std::size_t element) {
  Tally tally(element != 0 ? element : kWord, element != 0);
  std::size_t at = 0;
  for (const SampledRows& part : rows) {
    for (std::size_t row = 0; row < part.count; ++row, at += part.width)
      tally.add_row(part.offset + row * part.pitch, before + at, after + at, part.width, at == 0);
  }
  return tally.result(rows.front().width);
}

bool Stores::touch(const Access& access) const {
  const AddressRange inside = inside_of(solid);
  const bool is_wide = (access.pitch != 0 ? access.width : access.bytes) >= kWideGap;
  return (is_wide && access.touches(inside.begin, inside.end)) ||
         std::any_of(changed.begin(), changed.end(),
                     [&](AddressRange run) { return access.touches(run.begin, run.end); });
}

bool Stores::contain(Address offset) const {
  if (offset == 0) return start_at_pointer;
  return (offset >= kSameElement && offset % stride == 0 && solid.contains(offset) &&
          offset + kLargestElement <= solid.end) ||
         std::any_of(changed.begin(), changed.end(),
                     [&](AddressRange run) { return run.contains(offset); });
}

bool Stores::overlap(const Stores& other, Address distance) const {
  if (distance >= kSameElement && distance % std::max(stride, other.stride) == 0 &&
      !inside_of(solid).within(moved(inside_of(other.solid), distance)).empty()) {
    return true;
  }
  auto mine = changed.begin();
  for (const AddressRange run : other.changed) {
    while (mine != changed.end() && mine->end <= run.begin + distance) ++mine;
    if (mine != changed.end() && mine->begin < run.end + distance) return true;
  }
  return false;
}

bool Stores::differ_from(const Stores& other) const {
  if (start_at_pointer && other.start_at_pointer) return false;
  return hull.begin != other.hull.begin || hull.end != other.hull.end;
}

}  // namespace jx
