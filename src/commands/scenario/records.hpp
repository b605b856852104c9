#pragma once

#include "commands/scenario/plan.hpp"

namespace jx {

// A plan as the records that a real program making those calls would give. Ids count from 1: a
// site is a step's number, and a buffer is a plane's index plus one.

/// Creates the streams, the events and the buffers that are there from the start.
std::vector<Record> setup_records(const Plan& plan);

std::vector<Record> records_of(const Plan& plan, const Op& op);

/// The declaration behind a record's stream, and the event behind its event.
std::size_t declared_stream(Id stream);
std::optional<std::size_t> declared_event(Id event, const Variant& variant);

}  // namespace jx
