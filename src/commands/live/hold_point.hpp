#pragma once

#include "output/report/compare_report.hpp"

namespace jx {

/// The sync or copy by which a program's frames are counted.
struct HoldPoint {
  std::string line;
  std::string text;
  std::uint32_t calls = 1;  ///< In each frame.

  std::string phrase() const;
};

/// Makes the frame's row inconclusive, and returns true, if its change may only be that one side's
/// outer loop was seen and the other's was not.
bool doubt_frames(const HoldPoint& base, const HoldPoint& now, CompareRow& frame);

}  // namespace jx
