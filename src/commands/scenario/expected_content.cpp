#include "commands/scenario/expected_content.hpp"

#include <algorithm>

#include "core/workload/test_card.hpp"

namespace jx {
namespace {

/// An odd step repeats a stamp only after 256 writes, and a large step shows in a picture.
constexpr int kStampStep = 59;

}  // namespace

ExpectedContent::ExpectedContent(const Plan& plan) : plan_(plan) {
  for (std::size_t i = 0; i < plan.planes.size(); ++i) {
    const Size2d size = plan.planes[i].size;
    shades_.emplace_back(size.height);
    stamp_plane(i, initial_stamp(i));
    for (auto x = static_cast<int>(columns_.size()); x < size.width; ++x) {
      columns_.push_back(static_cast<std::uint8_t>(column_shade(x)));
    }
  }
}

std::uint8_t ExpectedContent::initial_stamp(std::size_t plane) {
  return static_cast<std::uint8_t>(3 * plane);
}

std::uint8_t ExpectedContent::advance_through(std::size_t index) {
  while (applied_ <= index) apply(plan_.ops[applied_++]);
  return stamp_;
}

void ExpectedContent::paint(const Region& region, std::uint8_t* bytes) const {
  const int width = plan_.planes[region.plane].size.width;
  const auto shades = shades_[region.plane].begin() + region.first_row;
  for (int row = 0; row < region.rows; ++row, bytes += width) {
    const int shade = shades[row];
    if (shade == kUnknown) continue;
    std::transform(columns_.begin(), columns_.begin() + width, bytes,
                   [=](std::uint8_t column) { return static_cast<std::uint8_t>(column + shade); });
  }
}

void ExpectedContent::apply(const Op& op) {
  if (!op.target) return;
  const Region& target = *op.target;
  std::vector<int>& shades = shades_[target.plane];
  const Verb verb = op.step->verb;
  if (verb == Verb::Launch || verb == Verb::Write) {
    write(target, op.reads);
  } else if (verb == Verb::Copy) {
    const Region& source = op.reads.front();
    std::copy_n(shades_[source.plane].begin() + source.first_row, source.rows,
                shades.begin() + target.first_row);
  } else if (verb == Verb::Allocate) {
    std::fill(shades.begin(), shades.end(), kUnknown);
  } else if (verb == Verb::Release) {
    write(target, {});
    if (plan_.planes[target.plane].buffer->planes() == 2) stamp_plane(target.plane + 1, stamp_);
  }
}

/// The result must match what src/gpu/kernels/paint.cuh computes.
void ExpectedContent::write(const Region& target, const std::vector<Region>& inputs) {
  std::vector<int> sums;
  for (int row = 0; row < target.rows; ++row) {
    int sum = inputs.empty() ? row_shade(target.first_row + row) : 0;
    for (const Region& input : inputs) {
      const int shade =
          (shades_[input.plane].begin() + input.first_row)[row * input.rows / target.rows];
      sum = shade == kUnknown || sum == kUnknown ? kUnknown : sum + shade;
    }
    sums.push_back(sum);
  }
  const auto shades = shades_[target.plane].begin() + target.first_row;
  do {  // a write that changed nothing could not be seen to be late
    stamp_ = static_cast<std::uint8_t>(stamp_ + kStampStep);
  } while ((sums.front() + stamp_) % 256 == *shades);
  std::transform(sums.begin(), sums.end(), shades,
                 [&](int sum) { return sum == kUnknown ? kUnknown : (sum + stamp_) % 256; });
}

void ExpectedContent::stamp_plane(std::size_t plane, std::uint8_t stamp) {
  int row = 0;
  for (int& shade : shades_[plane]) shade = (row_shade(row++) + stamp) % 256;
}

}  // namespace jx
