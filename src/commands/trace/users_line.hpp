#pragma once

#include "core/model/recording.hpp"

namespace jx {

/// Turns each site's frames into the user's line and the library that made the call, reads the
/// line's text, and shortens kernel names. Nothing that is left names a user.
void resolve_sites(std::vector<ProcessRecording>& processes);

}  // namespace jx
