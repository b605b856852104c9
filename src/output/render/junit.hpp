#pragma once

#include "output/render/formats.hpp"

namespace jx {

/// A suite for each comparison, with a test for each row. Throws InputError for other reports.
std::string junit_of(const std::vector<Shown>& reports);

}  // namespace jx
