#pragma once

#include "guest/guard/call_stack.hpp"
#include "guest/inject/recorder.hpp"
#include "guest/inject/way_in.hpp"

namespace jx::inject {

/// The site from which this thread is making the call. A new site is recorded.
SiteAndLine current_site_and_line(const Interception& call);

inline std::uint32_t current_site(const Interception& call) {
  return current_site_and_line(call).site;
}

/// The number of the site of a stack that this thread has just taken, as in a fault's handler.
std::uint32_t site_of_stack(const CallStack& stack);

}  // namespace jx::inject
