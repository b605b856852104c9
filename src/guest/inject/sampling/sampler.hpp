#pragma once

namespace jx::inject {

/// Starts the thread that samples the program's threads. The call stream must have been started.
void start_sampling();

/// Queues the last samples. It waits a little for a round of looks that is under way.
void stop_sampling();

/// It is false in a fork. Any thread may ask.
bool is_sampling();

}  // namespace jx::inject
