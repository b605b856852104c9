#pragma once

#include "base/read_clock.hpp"
#include "core/model/thread_sample.hpp"
#include "guest/inject/way_in.hpp"

namespace jx::inject {

// The calls and the GPU work of this process, on their way to the recorder. Any thread may use
// these, but not from a signal handler.
//
// A program evicts our code and data from the cache between any two launches, so a launch costs as
// much of them as it touches. It only copies its record to a queue, and a thread of ours encodes
// it.

/// A launch takes microseconds, unless its queue is full or its kernel has to be loaded.
constexpr std::uint64_t kHeldUpNs = 50000;

/// Starts the clock, the process's records and the thread that flushes them. That happens at the
/// first call, so a process that never uses CUDA gets no thread and no file.
void start_call_stream();

/// Nanoseconds since the start, now or at a time of the way in's clock.
std::uint64_t now_ns();
std::uint64_t since_start(std::uint64_t clock_ns);

/// The calling thread's number in its calls. The first gives it one, and the second is 0 till then.
std::uint32_t take_thread_number();
std::uint32_t thread_number();

/// The handle of the call's stream, or kLegacyStream or kThreadStream.
Id stream_given(const Interception& seen);

/// The call as a record, with no site, name or length yet.
Call describe(const Interception& seen);

/// Ends the call's time now, and keeps count of the captures that are on.
void note_return(const Interception& seen, Call& call);

/// Whether the call's stream is only being captured, so that nothing runs.
bool is_being_captured(const Call& call);

bool is_any_capture_on();

std::uint32_t context_number(Address context);

/// Gives the call the number of `name`.
void queue_call(const Call& call, const char* name);
void queue_work(const Work& work);
void queue_sample(const ThreadSample& sample);
void queue_range(const NamedRange& range);

/// Writes out the queues, as before a program may abort.
void flush_queues();

/// Writes out all that has ended, if that is due. It is for when the GPU is likely to be idle.
void flush_if_due();

/// Writes out everything, and that the process has ended.
void finish_call_stream();

}  // namespace jx::inject
