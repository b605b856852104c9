#pragma once

#include "guest/guard/call_stack.hpp"
#include "guest/inject/python_frames.hpp"
#include "guest/inject/recorder.hpp"
#include "guest/inject/way_in.hpp"

namespace jx::inject {

/// A site's paths are absolute, since the working directory may change and the tool has another.
std::string absolute_path(const std::string& path);
std::string module_path(const std::string& loaders_name);

bool is_nvidias_library(const std::string& path);

/// The first use looks for an interpreter, which takes the loader's lock.
const PythonFrames& python();

/// The site from which this thread is making the call. A new site is recorded.
SiteAndLine current_site_and_line(const Interception& call);

inline std::uint32_t current_site(const Interception& call) {
  return current_site_and_line(call).site;
}

/// The number of the site of a stack that this thread has just taken, as in a fault's handler.
std::uint32_t site_of_stack(const CallStack& stack);

}  // namespace jx::inject
