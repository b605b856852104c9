#pragma once

namespace jx {

/// Calls `function(argument)`, on a stack of its own if this is a signal stack: a program's may be
/// only a few kilobytes. Every signal that has a handler must be blocked.
void call_with_room(void (*function)(void*), void* argument);

}  // namespace jx
