#pragma once

#include <functional>

#include "output/report/bench_config.hpp"

namespace jx {

/// The network whose time is nearest `target_us`. Layers are made wider until few enough of them
/// fill the time. It starts small, so that a slow GPU never runs a long kernel.
CalibratedNetwork calibrate(double target_us, const std::function<double(NetworkSize)>& time_us);

}  // namespace jx
