#pragma once

#include "output/render/formats.hpp"

namespace jx {

/// One report's times, for a service that charts them from commit to commit. `format` is one of
/// Bencher's two or github-action-benchmark's. Throws InputError if there are no sound times.
std::string history_entry_of(const std::vector<Shown>& reports, Format format);

}  // namespace jx
