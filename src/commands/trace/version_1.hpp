#pragma once

#include "commands/trace/recording_reader.hpp"

namespace jx {

/// Version 1 has each process of a run whole, one after another. The reader keeps only a window of
/// time, so this gives it their records side by side, as a live run would. `on_taken` is told
/// the size of each of those.
void read_version_1(
    std::string_view records, RecordingReader& reader,
    const std::function<void(std::size_t)>& on_taken = [](std::size_t) {});

}  // namespace jx
