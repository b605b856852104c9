#pragma once

#include "guest/inject/check/graphs.hpp"

namespace jx::inject {

// Learns what kernels write, by comparing their memory before and after a few of their launches.
// Such a launch has the GPU to itself: it waits for other streams' work, and theirs for it. Each
// wait has a time-out, since a kernel may itself be waiting for the CPU or for later work.

/// Whether the call may change the GPU's memory, or a stream that we may be asking about.
bool disturbs_observation(const DriverCall& form);

/// These go round each such call, and take no lock. The first returns whether the call has to go
/// through `finish_observations`.
bool enter_work_call(const Interception& seen);
void leave_work_call();

/// For a copy or a memset. `enter_work_call` does it for a launch.
void note_stream_in_use(const Interception& seen);

/// Whether a launch of a kernel with this many quiet launches is to be given to `observe_launch`.
bool is_worth_observing(std::uint32_t quiet_launches);

/// Comes before the driver has the call. It may block, unless the work is in the observed stream.
void finish_observations(const CheckedCall& checked);

/// Comes before the driver has a launch or a graph. If there is something to learn, it may block,
/// enqueues the first snapshot and returns the observation, which `end_observation` must be given.
std::shared_ptr<Observation> observe_launch(const CheckedCall& checked, const EnqueuedWork& work);

/// Enqueues the second snapshot. Blocks for it if the launch may race with earlier work.
void end_observation(const CheckedCall& checked, Observation& observation);

// These two block only while another thread is inside an observed launch.
void note_new_stream(const CheckedCall& checked);
void note_stream_ending(const CheckedCall& checked);

void forget_snapshots(std::uint32_t context);

}  // namespace jx::inject
