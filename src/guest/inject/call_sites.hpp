#pragma once

#include "guest/guard/call_stack.hpp"

namespace jx::inject {

/// The number of the calling thread's site, which is recorded if it is new. `function` tells apart
/// the calls that one Python line makes, since each may come through another library.
std::uint32_t current_site(std::uint32_t function);

/// Likewise, for a stack that this thread has just taken.
std::uint32_t site_of_stack(const CallStack& stack);

}  // namespace jx::inject
