#pragma once

namespace jx {

/// The CPU core that the calling thread is on now.
int current_core();

/// Whether the calling thread is allowed on that core.
bool may_use_core(int core);

/// Keeps the calling thread, and any that it starts later, on the core. Throws an Error.
void hold_thread_on(int core);

}  // namespace jx
