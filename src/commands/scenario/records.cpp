#include "commands/scenario/records.hpp"

#include "core/graph/run_graph.hpp"

namespace jx {
namespace {

constexpr Id kTimerEvent = 1000;

/// A declared stream's handle is a multiple of four, as a real one is.
Id handle_of(std::size_t stream) {
  if (stream == kDefaultStream) return kLegacyStream;
  return stream == kPerThreadStream ? kThreadStream : 4 * stream;
}

Call call_in(std::size_t context, CallKind kind, std::uint32_t site = 0) {
  return {kind, site, static_cast<std::uint32_t>(context + 1)};
}

Access access_to(const Plan& plan, const Region& region, bool writes, bool flat) {
  const auto width = static_cast<std::uint64_t>(plan.planes[region.plane].size.width);
  return {region.plane + 1, width * static_cast<std::uint64_t>(region.first_row),
          width * static_cast<std::uint64_t>(region.rows), writes, flat};
}

Call allocation(const Plan& plan, std::size_t plane, std::uint32_t site) {
  const BufferDeclaration& buffer = *plan.planes[plane].buffer;
  Call call = call_in(buffer.context, CallKind::Allocate, site);
  call.buffer = plane + 1;
  call.memory = buffer.memory;
  return call;
}

std::optional<CallKind> kind_of_call(const Step& step) {
  static const std::map<Verb, CallKind> kinds = {
      {Verb::Launch, CallKind::Launch},    {Verb::Copy, CallKind::Copy},
      {Verb::Attach, CallKind::Attach},    {Verb::Record, CallKind::RecordEvent},
      {Verb::Wait, CallKind::WaitEvent},   {Verb::Read, CallKind::HostAccess},
      {Verb::Write, CallKind::HostAccess}, {Verb::Acquire, CallKind::Acquire},
      {Verb::Release, CallKind::Release},  {Verb::Free, CallKind::Free}};
  if (kinds.count(step.verb) != 0) return kinds.at(step.verb);
  if (step.verb == Verb::Time && step.stream) return CallKind::RecordEvent;
  if (step.verb == Verb::Sync || (step.verb == Verb::Query && !step.once)) {
    if (step.event) return CallKind::SyncEvent;
    return step.stream ? CallKind::SyncStream : CallKind::SyncDevice;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Call> setup_calls(const Plan& plan) {
  const Variant& variant = *plan.variant;
  std::vector<Call> calls;
  for (std::size_t i = kPerThreadStream + 1; i < variant.streams.size(); ++i) {
    calls.push_back(call_in(variant.streams[i].context, CallKind::CreateStream));
    calls.back().stream = handle_of(i);
    if (variant.streams[i].kind == StreamKind::NonBlocking)
      calls.back().flags = call_flag::kNonBlocking;
  }
  for (std::size_t i = 0; i < variant.events.size(); ++i) {
    calls.push_back(call_in(variant.events[i].context, CallKind::CreateEvent));
    calls.back().event = i + 1;
  }
  for (std::size_t i = 0; i < plan.planes.size(); ++i) {
    if (!plan.planes[i].allocated_by_a_step) calls.push_back(allocation(plan, i, 0));
  }
  return calls;
}

std::vector<Call> calls_of(const Plan& plan, const Op& op) {
  const Step& step = *op.step;
  const auto site = static_cast<std::uint32_t>(step.number);
  if (step.verb == Verb::Allocate) return {allocation(plan, op.target->plane, site)};
  const std::optional<CallKind> kind = kind_of_call(step);
  if (!kind) return {};

  Call call = call_in(plan.thread_of(step).context, *kind, site);
  call.thread = static_cast<std::uint32_t>(step.thread + 1);
  if (step.verb == Verb::Copy && !step.stream) call.flags = call_flag::kSynchronous;
  if (step.stream || call.flags != 0) call.stream = handle_of(step.stream.value_or(kDefaultStream));
  call.event = step.event ? *step.event + 1 : kTimerEvent;
  call.attachment = step.attachment;
  for (const Region& input : op.reads) {
    call.accesses.push_back(access_to(plan, input, false, step.flat));
  }
  if (!op.target) return {call};
  call.buffer = op.target->plane + 1;
  call.accesses.push_back(access_to(plan, *op.target, true, step.flat));
  std::vector<Call> calls = {call};
  const bool moves_frame = step.verb == Verb::Acquire || step.verb == Verb::Release;
  if (moves_frame && plan.planes[op.target->plane].buffer->planes() == 2) {
    ++call.buffer;
    calls.push_back(call);
  }
  return calls;
}

std::size_t declared_stream(Id stream) {
  const Id handle = RunGraph::handle_of(stream);
  if (handle == kLegacyStream) return kDefaultStream;
  return handle == kThreadStream ? kPerThreadStream : handle / 4;
}

std::optional<std::size_t> declared_event(Id event, const Variant& variant) {
  if (event == 0 || event > variant.events.size()) return std::nullopt;
  return event - 1;
}

}  // namespace jx
