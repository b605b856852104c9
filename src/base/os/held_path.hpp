#pragma once

#include <functional>
#include <string>

#include "base/os/descriptor.hpp"

namespace jx {

// A process holds a lock on a file or folder while it works there. The kernel gives the lock up
// however the process ends, so a later one can tell what was left behind from what is in use.

/// Locks what `descriptor` is open on. Returns false if another process took that for abandoned,
/// and removed it from `path`, between its making and now.
bool hold_path(int descriptor, const std::string& path);

/// Calls `use` if no process holds the path, and keeps others from doing so meanwhile.
void if_abandoned(const std::string& path, const std::function<void()>& use);

}  // namespace jx
