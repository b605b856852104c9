#pragma once

#include "commands/trace/recording_reader.hpp"

namespace jx {

CheckReport report_on_check(const RecordingReader& recording);

Exit exit_for(const CheckReport& report);

}  // namespace jx
