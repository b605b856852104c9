#pragma once

#include "output/report/doctor_report.hpp"

namespace jx {

/// What will distort this machine's timings, each with its own remedy.
std::vector<Finding> diagnose(const Machine& machine, const MachineState& state);

}  // namespace jx
