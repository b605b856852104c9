#include "guest/watch/launch.hpp"

#include <utility>

#include "guest/watch/operands.hpp"

namespace jx {
namespace {

/// Whether a word is an address in a library or on a stack, or has the upper half of one. In a
/// parameter, that is what the program left unset.
bool is_leftover(Address word) {
  static const char in_library = 0;
  const char on_stack = 0;
  constexpr unsigned kRegion = 38;
  const auto is_near = [&](const char* known) {
    return (word >> kRegion) - (address_of(known) >> kRegion) + 1 <= 2;
  };
  return is_near(&in_library) || is_near(&on_stack);
}

/// A kernel that is told how many elements there are needs no end.
bool may_be_range(const Pointer& first, const Pointer& second, const Scalars& scalars) {
  const KernelTraits& traits = second.kernel->traits();
  const ParameterType& type = traits.type_of(second.word.parameter);
  if (first.address >= second.address || second.address > first.buffer->range.end ||
      traits.type_of(first.word.parameter).name != type.name) {
    return false;
  }
  const Address bytes = second.address - first.address;
  return type.element == 0 || !scalars.has_number(bytes / type.element);
}

void judge_pointers(PointerRun begin, PointerRun end, const Scalars& scalars) {
  for (auto pointer = begin; pointer != end; ++pointer) {
    const KernelTraits& traits = pointer->kernel->traits();
    const bool is_exact = traits.author != Author::Anyone;
    // One number of some size is taken for a count, unless the kernel's stores show otherwise.
    pointer->may_be_base =
        is_exact ? traits.is_indexed && !traits.type_of(pointer->word.parameter).has_indices
                 : !scalars.are_at_most_a_count();
    // With no number at all, the offset from an allocation's start may be in the code.
    if (!is_exact && scalars.number_count == 0 && pointer->address == pointer->buffer->id())
      pointer->may_be_base = true;
    pointer->may_be_end =
        !is_exact && pointer != begin && may_be_range(pointer[-1], *pointer, scalars);
  }
}

void add_kernel(Launch& launch, const Operation& kernel, Pointer::Slot number,
                const AddressSpace& space, std::uint64_t serial) {
  std::vector<Pointer>& pointers = launch.pointers;
  const std::size_t first = pointers.size();
  Scalars scalars = kernel.scalars;
  std::ptrdiff_t in_parameter = 0;
  bool has_leftovers = false;
  for (auto word = kernel.words.begin(); word != kernel.words.end(); ++word) {
    const Pointer::Slot slot = number << 32U | Pointer::Slot{word->parameter} << 16U | word->offset;
    const auto place = space.pointed_at(word->value);
    if (place.first != nullptr && place.first->made_at <= serial) {
      pointers.push_back(
          {place.first->id() + place.second, place.first, slot, kernel.kernel, *word});
      ++in_parameter;
    } else if (!word->is_whole && is_leftover(word->value)) {
      has_leftovers = true;
    } else {
      scalars.add(word->value, slot);
    }
    if (word + 1 != kernel.words.end() && word[1].parameter == word->parameter) continue;
    mark_operands(pointers.end() - std::exchange(in_parameter, 0), pointers.end(),
                  std::exchange(has_leftovers, false), scalars);
  }
  judge_pointers(pointers.begin() + static_cast<std::ptrdiff_t>(first), pointers.end(), scalars);
  launch.signature =
      hash_with(hash_with(launch.signature, address_of(kernel.kernel)), scalars.hash);
}

}  // namespace

Launch launch_of(const Operations& operations, bool is_graph, const AddressSpace& space,
                 std::uint64_t serial) {
  Launch launch;
  launch.pointers.reserve(8);
  for (std::size_t i = 0; i < operations.size(); ++i) {
    if (operations[i].kernel != nullptr) add_kernel(launch, operations[i], i, space, serial);
  }
  if (!is_graph) launch.kernel = operations.front().kernel;
  for (const Pointer& pointer : launch.pointers)
    launch.addresses = hash_with(launch.addresses, pointer.address);
  if (is_graph) launch.signature = hash_with(launch.signature, launch.addresses);
  return launch;
}

}  // namespace jx
