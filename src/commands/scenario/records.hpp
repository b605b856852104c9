#pragma once

#include "commands/scenario/plan.hpp"

namespace jx {

// A plan as the calls that a real program would make. Ids count from 1: a
// site is a step's number, and a buffer is a plane's index plus one.

/// Creates the streams, the events and the buffers that are there from the start.
std::vector<Call> setup_calls(const Plan& plan);

std::vector<Call> calls_of(const Plan& plan, const Op& op);

/// The declaration behind a stream's id in the graph, and behind an event's.
std::size_t declared_stream(Id stream);
std::optional<std::size_t> declared_event(Id event, const Variant& variant);

}  // namespace jx
