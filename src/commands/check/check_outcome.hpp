#pragma once

#include "commands/check/suppressions.hpp"
#include "core/model/recording.hpp"

namespace jx {

/// `setup` has the machine and the configuration. `why_empty` is for a run with no processes.
CheckReport report_on_check(const CheckReport& setup, const RunRecording& run,
                            const std::string& why_empty,
                            const std::vector<Suppression>& suppressions);

Exit exit_for(const CheckReport& report);

}  // namespace jx
