#pragma once

#include "output/render/formats.hpp"

namespace jx {

/// One file, with no script, that forbids itself any use of the network.
std::string html_of(const std::vector<Shown>& reports);

}  // namespace jx
