#include "commands/scenario/records.hpp"

namespace jx {
namespace {

// The default stream is one for each context, and the per-thread stream one for each thread.
constexpr Id kIdsForEachStream = 100;
constexpr Id kTimerEvent = 1000;

Id stream_id(std::size_t stream, std::size_t thread, const Variant& variant) {
  const std::size_t instance = stream == kDefaultStream     ? variant.threads[thread].context
                               : stream == kPerThreadStream ? thread
                                                            : 0;
  return 1 + stream * kIdsForEachStream + instance;
}

Access access_to(const Plan& plan, const Region& region, bool writes, bool flat) {
  const auto width = static_cast<std::uint64_t>(plan.planes[region.plane].size.width);
  return {region.plane + 1, width * static_cast<std::uint64_t>(region.first_row),
          width * static_cast<std::uint64_t>(region.rows), writes, flat};
}

Record allocation(const Plan& plan, std::size_t plane, Id site) {
  const BufferDeclaration& buffer = *plan.planes[plane].buffer;
  Record record{Call::Allocate, site, buffer.context + 1};
  record.buffer = plane + 1;
  record.memory = buffer.memory;
  return record;
}

std::optional<Call> call_of(const Step& step) {
  static const std::map<Verb, Call> calls = {
      {Verb::Launch, Call::Launch},    {Verb::Copy, Call::Copy},
      {Verb::Attach, Call::Attach},    {Verb::Record, Call::RecordEvent},
      {Verb::Wait, Call::WaitEvent},   {Verb::Read, Call::HostAccess},
      {Verb::Write, Call::HostAccess}, {Verb::Acquire, Call::Acquire},
      {Verb::Release, Call::Release},  {Verb::Free, Call::Free}};
  if (calls.count(step.verb) != 0) return calls.at(step.verb);
  if (step.verb == Verb::Time && step.stream) return Call::RecordEvent;
  if (step.verb == Verb::Sync || (step.verb == Verb::Query && !step.once)) {
    return step.event ? Call::SyncEvent : step.stream ? Call::SyncStream : Call::SyncDevice;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Record> setup_records(const Plan& plan) {
  const Variant& variant = *plan.variant;
  std::vector<Record> records;
  for (std::size_t i = 0; i < variant.streams.size(); ++i) {
    for (std::size_t thread = 0; thread < variant.threads.size(); ++thread) {
      const Declaration& owner =
          i > kPerThreadStream ? variant.streams[i] : variant.threads[thread];
      records.push_back({Call::CreateStream, 0, owner.context + 1, stream_id(i, thread, variant)});
      records.back().stream_kind = variant.streams[i].kind;
    }
  }
  for (std::size_t i = 0; i < variant.events.size(); ++i) {
    records.push_back({Call::CreateEvent, 0, variant.events[i].context + 1, 0, i + 1});
  }
  for (std::size_t i = 0; i < plan.planes.size(); ++i) {
    if (!plan.planes[i].allocated_by_a_step) records.push_back(allocation(plan, i, 0));
  }
  return records;
}

std::vector<Record> records_of(const Plan& plan, const Op& op) {
  const Step& step = *op.step;
  const auto site = static_cast<Id>(step.number);
  if (step.verb == Verb::Allocate) return {allocation(plan, op.target->plane, site)};
  const std::optional<Call> call = call_of(step);
  if (!call) return {};

  Record record{*call, site, plan.thread_of(step).context + 1};
  record.synchronous = step.verb == Verb::Copy && !step.stream;
  if (step.stream || record.synchronous) {
    record.stream = stream_id(step.stream.value_or(kDefaultStream), step.thread, *plan.variant);
  }
  record.event = step.event ? *step.event + 1 : kTimerEvent;
  record.attachment = step.attachment;
  for (const Region& input : op.reads) {
    record.accesses.push_back(access_to(plan, input, false, step.flat));
  }
  if (!op.target) return {record};
  record.buffer = op.target->plane + 1;
  record.accesses.push_back(access_to(plan, *op.target, true, step.flat));
  std::vector<Record> records = {record};
  const bool moves_frame = step.verb == Verb::Acquire || step.verb == Verb::Release;
  if (moves_frame && plan.planes[op.target->plane].buffer->planes() == 2) {
    ++record.buffer;
    records.push_back(record);
  }
  return records;
}

std::size_t declared_stream(Id stream) {
  return (stream - 1) / kIdsForEachStream;
}

std::optional<std::size_t> declared_event(Id event, const Variant& variant) {
  if (event == 0 || event > variant.events.size()) return std::nullopt;
  return event - 1;
}

}  // namespace jx
