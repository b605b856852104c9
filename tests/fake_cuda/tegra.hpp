#pragma once

#include "fake_cuda/engine.hpp"

// With FAKE_TEGRA set, concurrentManagedAccess is 0, and its rule is enforced in its strictest
// reading. A kernel's launch shuts the CPU out of all managed memory that is not attached to the
// host. Anything in a stream, even an event, makes that stream active. The memory opens when the
// host has seen the last operation of every active stream end.

namespace fake::tegra {

bool is_on();

void add_managed(void* data, std::size_t bytes);
void set_attached_to_host(void* data, bool is_attached);
void forget_managed(void* data);

void note_enqueued(const Stream& stream, const Marker& operation);
void note_seen_to_end(const std::vector<Marker>& markers);

}  // namespace fake::tegra
