#pragma once

#include "guest/inject/check/checked_call.hpp"

namespace jx::inject {

// Each gives `check`'s handlers for the functions that are its business, and none for the others.

/// Allocating, freeing, attaching and prefetching.
CallHandlers memory_handlers(const DriverCall& form);

/// Streams, events, waits and host functions.
CallHandlers order_handlers(const DriverCall& form);

/// Launches, copies and memsets.
CallHandlers work_handlers(const DriverCall& form);

/// Making, changing and destroying executable graphs.
CallHandlers graph_handlers(const DriverCall& form);

/// Forgets a context's memory, before that goes.
void forget_memory_of(Session& session, std::uint32_t context);

/// Reports a call that gave a stream or an event to the wrong context.
void check_contexts(CheckedCall& checked);

}  // namespace jx::inject
