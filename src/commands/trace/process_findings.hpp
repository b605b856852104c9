#pragma once

#include "commands/trace/recording_reader.hpp"

namespace jx {

/// Names the processes that used CUDA and that we did not see to their end, and says why. Any such
/// finding makes a report incomplete.
std::vector<Finding> unfinished_processes(const RecordingReader& recording);

/// Names those that outlived the program without having used CUDA.
void add_processes_not_followed(const RecordingReader& recording, std::vector<Finding>& findings);

}  // namespace jx
