#pragma once

#include "base/units.hpp"
#include "core/changes/offer.hpp"

namespace jx {

// What the changes to copies share.

constexpr std::uint64_t kSmallCopy = 64 * kKiB;
constexpr std::uint64_t kLargestMeasured = 32 * kMiB;

/// Asks for the costs of the copies that take a share of the frame, with their sizes divided.
void want_copies(const TracedLoop& loop, const std::function<bool(const ReelStep&)>& holds,
                 std::uint64_t divisor, Offer& offer);

/// Gives the copy pinned memory, and leaves it blocking if it was. Returns how much longer the CPU
/// then takes over its bytes.
double pin(ReelStep& copy, const Setting& setting);

/// The program may not touch every byte, so a saving in that time is less sure than a cost.
double likely_part_of(double more_us, const Setting& setting);

/// Takes such savings from the code that comes before the next frame's work.
void settle_cpu_times(ReelSteps& steps);

/// Removes the sync that only ends this copy, as in PyTorch's `.cpu()`, if there is one, with the
/// framework's time before it.
void remove_sync_after(ReelSteps::iterator copy, ReelSteps& steps);

}  // namespace jx
