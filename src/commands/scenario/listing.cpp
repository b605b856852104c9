#include "commands/scenario/listing.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

using Lines = std::vector<std::string>;

std::string commented(const std::string& call, const Lines& remarks) {
  return remarks.empty() ? call : call + "  // " + join(remarks, ", ");
}

std::string allocation_call(const BufferDeclaration& buffer, const std::string& name) {
  static const std::map<MemoryKind, const char*> patterns = {
      {MemoryKind::Device, "cudaMalloc(&{0}, {1} * {2});"},
      {MemoryKind::Pageable, "{0} = malloc({1} * {2});"},
      {MemoryKind::Pinned, "cudaMallocHost(&{0}, {1} * {2});"},
      {MemoryKind::Mapped, "cudaHostAlloc(&{0}, {1} * {2}, cudaHostAllocMapped);"},
      {MemoryKind::Managed, "cudaMallocManaged(&{0}, {1} * {2});"},
      {MemoryKind::Pitched, "cudaMallocPitch(&{0}, &pitch, {1}, {2});"},
      {MemoryKind::Array, "cudaMallocArray(&{0}, &format, {1}, {2}, cudaArraySurfaceLoadStore);"}};
  return strf(patterns.at(buffer.memory), name, buffer.size.width, buffer.size.height);
}

bool allocates(const std::vector<Step>& steps, std::size_t buffer) {
  return std::any_of(steps.begin(), steps.end(), [&](const Step& step) {
    return (step.verb == Verb::Allocate && step.target->buffer == buffer) ||
           allocates(step.body, buffer);
  });
}

class CallLister {
 public:
  explicit CallLister(const Variant& variant) : variant_(variant) {}

  void add(const std::vector<Step>& steps, std::size_t depth) {
    for (const Step& step : steps) {
      Lines calls = calls_of(step);
      Lines remarks = remarks_on(step);
      if (variant_.threads.size() > 1 && step.verb != Verb::Repeat) {
        remarks.insert(remarks.begin(), variant_.threads[step.thread].name + " thread");
      }
      calls.front() = commented(calls.front(), remarks);
      for (const std::string& call : calls) {
        const std::string number = &call == &calls.front() ? std::to_string(step.number) : "";
        lines.push_back(strf("{:>4}  {}{}", number, std::string(2 * depth, ' '), call));
        if (&call == &calls.front()) add(step.body, depth + 1);
      }
    }
  }

  Lines lines;

 private:
  const BufferDeclaration& buffer_of(const Operand& operand) const {
    return variant_.buffers[operand.buffer];
  }

  Lines remarks_on(const Step& step) const {
    Lines remarks;
    if (step.verb == Verb::Launch && step.duration_us > 0) {
      remarks.push_back(format_duration(step.duration_us));
    }
    if (step.faults) remarks.emplace_back("writes to a bad address");
    if (step.once) remarks.emplace_back("the answer is ignored");
    if (step.verb == Verb::Read || step.verb == Verb::Write) remarks.emplace_back("on the CPU");
    if (step.verb == Verb::Release && buffer_of(*step.target).source == Source::Camera) {
      remarks.emplace_back("the camera refills it");
    }
    return remarks;
  }

  std::string kernel_argument(const Operand& operand, bool flat) const {
    const BufferDeclaration& buffer = buffer_of(operand);
    const bool is_array = buffer.memory == MemoryKind::Array;
    if (is_array && !flat) return strf("surface({})", operand.text);
    if (!is_array && buffer.memory != MemoryKind::Pitched) return operand.text;
    const std::string pointer = buffer.source == Source::Egl
                                    ? strf("{}.pPitch[{}]", buffer.name, operand.plane)
                                    : operand.text;
    return flat ? pointer : pointer + ", pitch";
  }

  std::string launch_call(const Step& step, const std::string& stream) const {
    Lines arguments;
    for (const Operand& input : step.reads) arguments.push_back(kernel_argument(input, step.flat));
    if (step.target && (step.reads.empty() || step.reads.back().text != step.target->text)) {
      arguments.push_back(kernel_argument(*step.target, step.flat));
    }
    return strf("{}<<<grid, block{}>>>({});", step.name, stream == "0" ? "" : ", 0, " + stream,
                join(arguments, ", "));
  }

  std::string copy_call(const Step& step, const std::string& stream) const {
    const MemoryKind from = buffer_of(step.reads.front()).memory;
    const MemoryKind to = buffer_of(*step.target).memory;
    const bool pitched = (from == MemoryKind::Pitched || to == MemoryKind::Pitched) && !step.flat;
    const std::string form = from == MemoryKind::Array ? "2DFromArray"
                             : to == MemoryKind::Array ? "2DToArray"
                             : pitched                 ? "2D"
                                                       : "";
    const auto side = [&](const Operand& operand, MemoryKind memory) {
      if (form.empty()) return operand.text;
      return operand.text + (memory == MemoryKind::Array     ? ", 0, 0"
                             : memory == MemoryKind::Pitched ? ", pitch"
                                                             : ", w");
    };
    return strf("cudaMemcpy{}{}({}, {}, {}, cudaMemcpyDefault{});", form,
                step.stream ? "Async" : "", side(*step.target, to), side(step.reads.front(), from),
                form.empty() ? "w * h" : "w, h", step.stream ? ", " + stream : "");
  }

  Lines frame_calls(const Step& step, const std::string& stream) const {
    const std::string& frame = step.target->text;
    const bool egl = buffer_of(*step.target).source == Source::Egl;
    if (step.verb == Verb::Acquire) {
      if (!egl) return {strf("{} = camera.acquire();", frame)};
      return {"cuEGLStreamConsumerAcquireFrame(&connection, &resource, &stream, timeout);",
              strf("cuGraphicsResourceGetMappedEglFrame(&{}, resource, 0, 0);", frame)};
    }
    if (!egl) return {strf("camera.release({}{});", frame, step.stream ? ", " + stream : "")};
    return {strf("cuEGLStreamConsumerReleaseFrame(&connection, resource, &{});",
                 step.stream ? stream : "idle_stream")};
  }

  /// A step's body goes after its first line.
  Lines calls_of(const Step& step) const {
    const std::string stream = step.stream ? stream_argument(*step.stream, variant_) : "";
    const std::string event = step.event ? variant_.events[*step.event].name : "";
    const std::string target = step.target ? step.target->text : "";
    const std::string awaited = step.event ? "Event" : step.stream ? "Stream" : "Device";
    switch (step.verb) {
      case Verb::Launch:
        return {launch_call(step, stream)};
      case Verb::Copy:
        return {copy_call(step, stream)};
      case Verb::Attach:
        return {strf("cudaStreamAttachMemAsync({}, {}, 0, cudaMemAttach{});", stream, target,
                     Lines{"Global", "Host", "Single"}[static_cast<std::size_t>(step.attachment)])};
      case Verb::Record:
        return {strf("cudaEventRecord({}, {});", event, stream)};
      case Verb::Wait:
        return {strf("cudaStreamWaitEvent({}, {}, 0);", stream, event)};
      case Verb::Sync:
        return {strf("cuda{}Synchronize({});", awaited, event + stream)};
      case Verb::Query:
        return {strf(
            step.once ? "cuda{}Query({});" : "while (cuda{}Query({}) == cudaErrorNotReady) {{}}",
            awaited, event + stream)};
      case Verb::Read:
        return {strf("read({});", step.reads.front().text)};
      case Verb::Write:
        return {strf("write({});", target)};
      case Verb::Sleep:
        return {strf("usleep({:.0f});", step.duration_us)};
      case Verb::Time:
        if (!step.stream) return {"start = now();", strf("{}_time = now() - start;", step.name)};
        return {strf("cudaEventRecord({}_start, {});", step.name, stream),
                strf("cudaEventRecord({}_end, {});", step.name, stream)};
      case Verb::Repeat:
        return {strf("for (int i = 0; i < {}; ++i) {{", step.times), "}"};
      case Verb::Acquire:
      case Verb::Release:
        return frame_calls(step, stream);
      case Verb::Allocate:
        return {allocation_call(buffer_of(*step.target), target)};
      case Verb::Free:
        break;
    }
    const MemoryKind memory = buffer_of(*step.target).memory;
    const bool on_host = memory == MemoryKind::Pinned || memory == MemoryKind::Mapped;
    return {strf("cudaFree{}({});",
                 on_host                       ? "Host"
                 : memory == MemoryKind::Array ? "Array"
                                               : "",
                 target)};
  }

  const Variant& variant_;
};

}  // namespace

std::vector<std::string> list_setup(const Variant& variant) {
  Lines lines;
  const auto add = [&](const Declaration& declared, const std::string& call, Lines remarks = {}) {
    if (declared.context != 0) remarks.push_back("in " + variant.contexts[declared.context].name);
    lines.push_back(commented(call, remarks));
  };
  for (std::size_t i = 1; i < variant.contexts.size(); ++i) {
    const ContextDeclaration& context = variant.contexts[i];
    lines.push_back(
        strf(context.own_process ? "{} = fork();" : "cuCtxCreate(&{}, 0, device);", context.name));
  }
  for (const Declaration& thread : variant.threads) {
    if (variant.threads.size() > 1) add(thread, strf("std::thread {};", thread.name));
  }
  for (std::size_t i = kPerThreadStream + 1; i < variant.streams.size(); ++i) {
    const StreamDeclaration& stream = variant.streams[i];
    add(stream, strf(stream.kind == StreamKind::Blocking
                         ? "cudaStreamCreate(&{});"
                         : "cudaStreamCreateWithFlags(&{}, cudaStreamNonBlocking);",
                     stream.name));
  }
  for (const Declaration& event : variant.events)
    add(event, strf("cudaEventCreate(&{});", event.name));
  for (std::size_t i = 0; i < variant.buffers.size(); ++i) {
    const BufferDeclaration& buffer = variant.buffers[i];
    if (buffer.source == Source::Egl) {
      add(buffer, strf("CUeglFrame {};", buffer.name),
          {strf("NV12, {}, CU_EGL_FRAME_TYPE_{}", format_size2d(buffer.size),
                buffer.memory == MemoryKind::Array ? "ARRAY" : "PITCH")});
    } else if (buffer.slots > 1) {
      add(buffer, allocation_call(buffer, buffer.name + "[i]"),
          {strf("a ring of {}", buffer.slots)});
    } else if (!allocates(variant.steps, i)) {
      add(buffer, allocation_call(buffer, buffer.name));
    }
  }
  return lines;
}

std::vector<std::string> list_calls(const Variant& variant) {
  CallLister lister(variant);
  lister.add(variant.steps, 0);
  return lister.lines;
}

std::string step_phrase(const Step& step, const Variant& variant) {
  std::string subject = step.name;
  if (step.verb == Verb::Copy) {
    subject = step.reads.front().text + " to " + step.target->text;
  } else if (step.verb == Verb::Read) {
    subject = step.reads.front().text;
  } else if (step.verb == Verb::Sleep) {
    subject = format_duration(step.duration_us);
  } else if (subject.empty()) {
    subject = step.target   ? step.target->text
              : step.event  ? variant.events[*step.event].name
              : step.stream ? variant.streams[*step.stream].name
                            : "device";
  }
  const std::string thread =
      variant.threads.size() > 1 ? strf(", on thread {}", variant.threads[step.thread].name) : "";
  return strf("step {} ({} {}{})", step.number, name_of(step.verb), subject, thread);
}

std::string stream_argument(std::size_t stream, const Variant& variant) {
  if (stream == kDefaultStream) return "0";
  return stream == kPerThreadStream ? "cudaStreamPerThread" : variant.streams[stream].name;
}

}  // namespace jx
