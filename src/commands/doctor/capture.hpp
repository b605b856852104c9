#pragma once

#include "core/platform/system_files.hpp"

namespace jx {

/// Doctor's own report in a capture. It has the GPU, of which the files say nothing.
constexpr const char* kCapturedReport = "/doctor.json";

/// Throws InputError unless `folder` can be written, and is new, empty or an earlier capture.
void probe_capture(const std::string& folder);

/// Makes `folder` hold `files` and nothing else. The folder itself stays, since a container may
/// have it mounted.
void write_capture(const std::string& folder, const SystemFiles::Captured& files);

}  // namespace jx
