#pragma once

// Kernels include this header, so it includes nothing.
//
// Inside one cell of the logits' grid, every class is the same blend of its own four corners, with
// weights that are never negative. So a class that leads at all four corners wins the whole cell.
// And a class that is below the mean of the corners' winners at all four wins nowhere in it, since
// one of those is always at or above their mean.
//
// Rounding must not be able to undo either. Two blends round four times, by 2^-24 each, so a lead
// counts only if it is 16 times that, and above anything that underflow can lose.

namespace jx {

constexpr float kRelativeMargin = 1.0F / (1 << 18);
constexpr float kAbsoluteMargin = 1e-30F;

/// A grid point is tame if the magnitudes of its logits add up to less than this. Then none is NaN
/// or infinite and no blend overflows. Nothing is pruned in a cell with any other corner.
constexpr float kTameLimit = 1e37F;

// What is known of a grid point is its winning class, plus the two flags below.
constexpr int kWinnerBits = 0xff;
constexpr int kNarrowLead = 0x100;
constexpr int kNotTame = 0x200;

}  // namespace jx
