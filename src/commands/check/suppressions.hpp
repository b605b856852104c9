#pragma once

#include <string_view>

#include "output/report/check_report.hpp"

namespace jx {

constexpr std::size_t kMaxSuppressionBytes = std::size_t{1} << 20U;

/// One line of a --suppress file: "[FINDING] PLACE[:LINE]".
struct Suppression {
  std::string text;
  std::string finding;  ///< Empty for any.
  std::string place;    ///< A file, or for code with no lines its function or its module.
  std::optional<int> line;

  /// A suppression matches by either of the row's two lines.
  bool matches(const CheckRow& row) const;
};

/// Throws InputError.
Suppression read_suppression(std::string text);

/// Throws an InputError that names the line.
std::vector<Suppression> read_suppressions(std::string_view file);

}  // namespace jx
