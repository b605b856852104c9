#pragma once

#include <sys/types.h>

namespace jx::inject {

/// Starts a thread with every signal blocked, so that the program's signals go to its own threads.
/// Returns false if the system refuses.
bool start_own_thread(void (*run)());

/// These ids are the kernel's.
pid_t current_thread_id();
bool is_own_thread(pid_t id);

}  // namespace jx::inject
