#pragma once

#include "guest/inject/call_sites.hpp"

namespace jx::inject {

// A loop launches the same kernels in the same order in each frame. So the launches that a thread
// has made since its last blocking call foretell the site of its next, and most stacks need no
// walk. Both functions run on the program's thread, inside its call.

/// The site of a launch, a graph's launch or a memset. Ask once for each.
SiteAndLine launch_site(const Interception& call);

/// Starts the thread's sequence of launches anew.
void note_blocking_site(std::uint32_t site);

}  // namespace jx::inject
