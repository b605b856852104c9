#pragma once

#include "output/render/formats.hpp"

namespace jx {

/// Chrome's JSON trace format, which ui.perfetto.dev opens. An arrow joins each blocking call
/// to the work that it waited for. Throws InputError for a report with no timeline.
std::string perfetto_of(const std::vector<Shown>& reports);

}  // namespace jx
