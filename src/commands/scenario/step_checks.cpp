#include "base/format.hpp"
#include "commands/scenario/plan.hpp"

namespace jx {
namespace {

void require_that(bool holds, const std::string& otherwise) {
  if (!holds) throw InputError(otherwise);
}

std::vector<Operand> operands_of(const Step& step) {
  std::vector<Operand> operands = step.reads;
  if (step.target) operands.push_back(*step.target);
  return operands;
}

/// Whether the operands may share rows. A fixed slot may be the slot that the counter reaches.
bool may_overlap(const Operand& a, const Operand& b, int slots) {
  const bool same_slot = a.follows_counter != b.follows_counter || (a.slot - b.slot) % slots == 0;
  return a.buffer == b.buffer && a.plane == b.plane && same_slot &&
         a.first_row < b.first_row + b.rows && b.first_row < a.first_row + a.rows;
}

void check_launch(const Step& step, const Variant& variant) {
  require_that(step.reads.size() <= limits::kKernelInputs,
               strf("a kernel reads at most {} buffers", limits::kKernelInputs));
  for (const Operand& operand : operands_of(step)) {
    require_that(variant.buffers[operand.buffer].memory != MemoryKind::Pageable,
                 strf("a kernel cannot reach '{}', which is pageable", operand.text));
  }
  if (!step.target) return;
  const Operand& output = *step.target;
  const BufferDeclaration& written = variant.buffers[output.buffer];
  // Where the GPU can reach the heap, that write would land in the driver's own data.
  require_that(!step.flat || written.memory != MemoryKind::Array,
               "a flat kernel may read an array's handle, but not write through it");
  for (const Operand& input : step.reads) {
    require_that(!may_overlap(input, output, written.slots) ||
                     (input.first_row == output.first_row && input.rows == output.rows),
                 "a kernel that works in place must read and write the same rows");
  }
}

void check_copy(const Step& step, const Variant& variant) {
  const Operand& from = step.reads.front();
  const Operand& to = *step.target;
  const BufferDeclaration& source = variant.buffers[from.buffer];
  const BufferDeclaration& destination = variant.buffers[to.buffer];
  const Size2d read{source.size.width, from.rows};
  const Size2d written{destination.size.width, to.rows};
  require_that(read == written, strf("it copies {} bytes to {}; they must be the same size",
                                     format_size2d(read), format_size2d(written)));
  require_that(!may_overlap(from, to, source.slots), "a copy's two sides must not overlap");
  const int arrays = static_cast<int>(source.memory == MemoryKind::Array) +
                     static_cast<int>(destination.memory == MemoryKind::Array);
  require_that(arrays < 2, "CUDA has no asynchronous copy between arrays; use a kernel");
  require_that(arrays == 0 || !step.flat, "an array has no address to make a flat copy of");
}

void check_one_buffer(const Step& step, const BufferDeclaration& buffer) {
  const std::string is = strf("'{}' is {} memory", buffer.name, name_of(buffer.memory));
  if (step.verb == Verb::Read || step.verb == Verb::Write) {
    require_that(!is_gpu_only(buffer.memory), is + ", which the CPU cannot reach; copy it");
  } else if (step.verb == Verb::Attach) {
    require_that(buffer.memory == MemoryKind::Managed, is + ", and only managed memory attaches");
    require_that(step.attachment != Attachment::Single || step.stream != kDefaultStream,
                 "CUDA cannot attach memory to the default stream alone");
  } else if (step.verb == Verb::Acquire || step.verb == Verb::Release) {
    require_that(buffer.source != Source::None,
                 strf("'{}' has no source to acquire it from or release it to", buffer.name));
  } else {
    require_that(buffer.source == Source::None, strf("'{}' belongs to its source", buffer.name));
    require_that(buffer.memory != MemoryKind::Pageable, is + ", which CUDA does not allocate");
  }
}

void check_process(const Step& step, const Variant& variant) {
  const Declaration& thread = variant.threads[step.thread];
  const auto require_same = [&](const Declaration& used) {
    require_that(
        variant.process_of(used.context) == variant.process_of(thread.context),
        strf("'{}' is in another process than thread '{}'; only pageable buffers are shared",
             used.name, thread.name));
  };
  if (step.stream > kPerThreadStream) require_same(variant.streams[*step.stream]);
  if (step.event) require_same(variant.events[*step.event]);
  for (const Operand& operand : operands_of(step)) {
    const BufferDeclaration& buffer = variant.buffers[operand.buffer];
    if (buffer.memory != MemoryKind::Pageable) require_same(buffer);
  }
}

}  // namespace

void check_step(const Step& step, const Variant& variant) {
  check_process(step, variant);
  if (step.verb == Verb::Launch) {
    check_launch(step, variant);
  } else if (step.verb == Verb::Copy) {
    check_copy(step, variant);
  } else {
    for (const Operand& operand : operands_of(step)) {
      check_one_buffer(step, variant.buffers[operand.buffer]);
    }
  }
}

}  // namespace jx
