#pragma once

#include "guest/inject/check/checked_call.hpp"

namespace jx::inject {

/// Allocating, freeing, attaching and prefetching.
void add_memory_handlers(HandlerTable& table);

/// Streams, events, waits and host functions.
void add_order_handlers(HandlerTable& table);

/// Launches, copies and memsets.
void add_work_handlers(HandlerTable& table);

/// Before a context's memory goes.
void forget_memory_of(Session& session, Id context);

/// Reports a call that gave a stream or an event to the wrong context.
void check_contexts(const CheckedCall& call, Call kind);

}  // namespace jx::inject
