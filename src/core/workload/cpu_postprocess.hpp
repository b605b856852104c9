#pragma once

#include <array>

#include "core/workload/shape.hpp"
#include "core/workload/simd.hpp"
#include "core/workload/taps.hpp"

namespace jx {

/// Upsampling and argmax on the CPU, pruned as the GPU's kernel is. It gives reference_mask's
/// result, and reads each logit once, since they may lie in uncached memory.
class CpuPostprocess {
 public:
  explicit CpuPostprocess(const Shape& shape);

  void run(const float* logits, std::uint8_t* mask);

 private:
  /// The pixels along one axis that lie between the same two grid lines.
  struct Stretch {
    std::size_t first_line;
    std::size_t second_line;
    std::size_t begin;
    std::size_t end;
  };

  struct GridRow {
    std::size_t index = 0;
    std::vector<float> logits;  ///< Each class's row is padded to whole vectors.
    std::vector<int> corners;   ///< Each point's winner, with kNarrowLead or kNotTame.
  };

  /// A class's logits at a cell's upper left, upper right, lower left and lower right.
  struct Contender {
    Floats corners;
    int label;
  };

  static std::vector<Stretch> stretches(int cells, int pixels, std::vector<float>& weights);
  void fetch(const float* logits, std::size_t index, GridRow& row) const;
  std::array<int, 4> corners_of(const Stretch& columns) const;
  Floats logits_of(const Stretch& columns, int label) const;
  void fill_settled_cells(const Stretch& rows, std::uint8_t* mask);
  std::size_t find_contenders(const Stretch& columns);
  void contest_cell(const Stretch& columns, const Stretch& rows, std::uint8_t* mask);

  Shape shape_;
  std::size_t pitch_;
  std::vector<float> x_weights_;
  std::vector<float> y_weights_;
  std::vector<Stretch> across_;
  std::vector<Stretch> down_;
  GridRow upper_;
  GridRow lower_;
  std::vector<const Stretch*> contested_;
  std::array<Contender, kMaxClasses> contenders_{};
};

}  // namespace jx
