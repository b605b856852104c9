#include "core/workload/cpu_postprocess.hpp"

#include <algorithm>

#include "core/workload/pruning.hpp"

namespace jx {
namespace {

Floats magnitude_of(Floats values) {
  const Ints bits = load_vector<Ints>(&values) & 0x7fffffff;
  return load_vector<Floats>(&bits);
}

bool all_true(Ints condition) {
  const auto halves = load_vector<Uint64s>(&condition);
  return (halves[0] & halves[1]) == ~std::uint64_t{0};
}

/// For four grid points, whose classes are `pitch` apart.
Ints judge_corners(const float* logits, std::size_t pitch, int classes) {
  Floats best = splat(-kTameLimit);
  Floats second = best;
  Floats magnitude{};
  Ints winner{};
  for (int label = 0; label < classes; ++label, logits += pitch) {
    const auto value = load_vector<Floats>(logits);
    magnitude += magnitude_of(value);
    const Floats loser = value < best ? value : best;
    second = loser > second ? loser : second;
    winner = value > best ? Ints{} + label : winner;
    best = value > best ? value : best;
  }
  const Floats margin =
      kRelativeMargin * (magnitude_of(best) + magnitude_of(second)) + kAbsoluteMargin;
  winner |= ~(best - second > margin) & kNarrowLead;
  return magnitude < splat(kTameLimit) ? winner : Ints{} + kNotTame;
}

}  // namespace

CpuPostprocess::CpuPostprocess(const Shape& shape)
    : shape_(shape),
      pitch_((static_cast<std::size_t>(shape.grid.width) + kFloatsPerVector - 1) /
             kFloatsPerVector * kFloatsPerVector),
      across_(stretches(shape.grid.width, shape.frame.width, x_weights_)),
      down_(stretches(shape.grid.height, shape.frame.height, y_weights_)),
      upper_{0, std::vector<float>(pitch_ * static_cast<std::size_t>(shape.classes)),
             std::vector<int>(pitch_)},
      lower_(upper_) {
  contested_.reserve(across_.size());
}

std::vector<CpuPostprocess::Stretch> CpuPostprocess::stretches(int cells, int pixels,
                                                               std::vector<float>& weights) {
  std::vector<Stretch> all;
  for (const Tap& tap : taps(cells, pixels)) {
    if (all.empty() || all.back().first_line != tap.first) {
      all.push_back({tap.first, tap.second, weights.size(), 0});
    }
    weights.push_back(tap.weight);
    all.back().end = weights.size();
  }
  weights.resize(weights.size() + kFloatsPerVector);
  return all;
}

void CpuPostprocess::run(const float* logits, std::uint8_t* mask) {
  for (const Stretch& rows : down_) {
    if (rows.begin > 0 && lower_.index == rows.first_line) {
      std::swap(upper_, lower_);
    } else {
      fetch(logits, rows.first_line, upper_);
    }
    if (rows.second_line == rows.first_line) {
      lower_ = upper_;
    } else {
      fetch(logits, rows.second_line, lower_);
    }
    fill_settled_cells(rows, mask);
    for (const Stretch* columns : contested_) contest_cell(*columns, rows, mask);
  }
}

void CpuPostprocess::fetch(const float* logits, std::size_t index, GridRow& row) const {
  const auto width = static_cast<std::size_t>(shape_.grid.width);
  row.index = index;
  for (std::size_t label = 0; label < static_cast<std::size_t>(shape_.classes); ++label) {
    std::copy_n(logits + label * shape_.grid.area() + index * width, width,
                &row.logits[label * pitch_]);
  }
  for (std::size_t x = 0; x < width; x += kFloatsPerVector) {
    store_vector(&row.corners[x], judge_corners(&row.logits[x], pitch_, shape_.classes));
  }
}

std::array<int, 4> CpuPostprocess::corners_of(const Stretch& columns) const {
  return {upper_.corners[columns.first_line], upper_.corners[columns.second_line],
          lower_.corners[columns.first_line], lower_.corners[columns.second_line]};
}

Floats CpuPostprocess::logits_of(const Stretch& columns, int label) const {
  const std::size_t left = static_cast<std::size_t>(label) * pitch_ + columns.first_line;
  const std::size_t right = static_cast<std::size_t>(label) * pitch_ + columns.second_line;
  return Floats{upper_.logits[left], upper_.logits[right], lower_.logits[left],
                lower_.logits[right]};
}

/// Paints the first row and copies it down. What that leaves in the other cells, which it lists,
/// is written over afterwards.
void CpuPostprocess::fill_settled_cells(const Stretch& rows, std::uint8_t* mask) {
  const auto width = static_cast<std::size_t>(shape_.frame.width);
  std::uint8_t* first_row = mask + rows.begin * width;
  contested_.clear();
  std::size_t painted = 0;
  int label = 0;
  for (const Stretch& columns : across_) {
    const std::array<int, 4> corners = corners_of(columns);
    const int in_all = corners[0] & corners[1] & corners[2] & corners[3];
    if ((corners[0] | corners[1] | corners[2] | corners[3]) != (in_all & kWinnerBits)) {
      contested_.push_back(&columns);
    } else if (in_all != label) {
      std::memset(first_row + painted, label, columns.begin - painted);
      painted = columns.begin;
      label = in_all;
    }
  }
  std::memset(first_row + painted, label, width - painted);
  for (std::size_t y = rows.begin + 1; y < rows.end; ++y) {
    std::memcpy(mask + y * width, first_row, width);
  }
}

std::size_t CpuPostprocess::find_contenders(const Stretch& columns) {
  Floats sum{};
  Floats magnitude{};
  bool is_tame = true;
  for (const int corner : corners_of(columns)) {
    const Floats values = logits_of(columns, corner & kWinnerBits);
    sum += values;
    magnitude += magnitude_of(values);
    is_tame = is_tame && (corner & kNotTame) == 0;
  }
  const Floats bar = sum * 0.25F - kRelativeMargin * magnitude - kAbsoluteMargin;
  std::size_t count = 0;
  for (int label = 0; label < shape_.classes; ++label) {
    const Floats values = logits_of(columns, label);
    contenders_[count] = {values, label};
    count += is_tame && all_true(values < bar) ? 0U : 1U;
  }
  return count;
}

void CpuPostprocess::contest_cell(const Stretch& columns, const Stretch& rows, std::uint8_t* mask) {
  const std::size_t count = find_contenders(columns);
  std::array<Floats, kMaxClasses> upper;
  std::array<Floats, kMaxClasses> lower;
  for (std::size_t x = columns.begin; x < columns.end; x += kFloatsPerVector) {
    const auto weights = load_vector<Floats>(&x_weights_[x]);
    for (std::size_t i = 0; i < count; ++i) {
      const Floats corners = contenders_[i].corners;
      upper[i] = blend_of(splat(corners[0]), splat(corners[1]), weights);
      lower[i] = blend_of(splat(corners[2]), splat(corners[3]), weights);
    }
    for (std::size_t y = rows.begin; y < rows.end; ++y) {
      Contest contest;
      for (std::size_t i = 0; i < count; ++i) {
        contest.challenge(blend_of(upper[i], lower[i], y_weights_[y]), contenders_[i].label);
      }
      contest.store(mask + y * static_cast<std::size_t>(shape_.frame.width) + x, columns.end - x);
    }
  }
}

}  // namespace jx
