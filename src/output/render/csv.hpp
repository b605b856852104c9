#pragma once

#include "output/render/formats.hpp"

namespace jx {

/// RFC 4180: a line for each row of each report, under the keys of the JSON, without the samples.
/// No text can be taken for a formula.
std::string csv_of(const std::vector<Shown>& reports);

}  // namespace jx
