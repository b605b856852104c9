#pragma once

#include "commands/scenario/plan.hpp"

namespace jx {

/// What each buffer would hold if every step ended before the next began. Real data is verified
/// against this.
///
/// Every write adds a stamp to the test card, or to its inputs, so a row is described by one byte.
class ExpectedContent {
 public:
  explicit ExpectedContent(const Plan& plan);

  static std::uint8_t initial_stamp(std::size_t plane);

  /// Applies the ops up to and including `index`, and returns the stamp that this op writes with.
  std::uint8_t advance_through(std::size_t index);

  /// Fills `bytes` with the region's rows, unpadded. A row that nothing has written is left alone.
  void paint(const Region& region, std::uint8_t* bytes) const;

 private:
  static constexpr int kUnknown = -1;

  void apply(const Op& op);
  void write(const Region& target, const std::vector<Region>& inputs);
  void stamp_plane(std::size_t plane, std::uint8_t stamp);

  const Plan& plan_;
  std::vector<std::vector<int>> shades_;  ///< The indices are the plane and the row.
  std::vector<std::uint8_t> columns_;
  std::size_t applied_ = 0;
  std::uint8_t stamp_ = 0;
};

}  // namespace jx
