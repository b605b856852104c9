#pragma once

#include "guest/inject/check/checked_call.hpp"

namespace jx::inject {

// Events of our own, by which we can wait for a kernel without that counting as the program's wait.

/// Records an event behind the work that the call has just enqueued.
void mark_stream(const CheckedCall& checked);

/// Where the CPU has touched bytes that a kernel may yet change, waits a short while for that
/// kernel, and then ends the comparison.
void resolve_possible_hazards(Session& session);

/// For once the program has managed memory that the driver shuts while kernels run. A successful
/// query would open it and hide the program's fault, so a fixed pause takes the query's place.
void stop_querying_driver();
bool may_query_driver();

void forget_markers(std::uint32_t context);

}  // namespace jx::inject
