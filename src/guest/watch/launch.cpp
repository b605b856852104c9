#include "guest/watch/launch.hpp"

#include "base/hash.hpp"

namespace jx {
namespace {

using Pointers = std::vector<Pointer>::iterator;

/// A larger parameter is a table, which may keep entries from an earlier launch.
constexpr std::size_t kLargestStructure = 2048;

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

struct Structure {
  std::size_t pointers = 0;
  bool has_leftovers = false;
};

bool is_operand(const Pointer& pointer, const Structure& structure) {
  const KernelTraits& traits = pointer.kernel->traits();
  const ParameterWord& word = pointer.word;
  const KernelCode* code = pointer.kernel->code;
  // Parameters that come as one block are not told apart.
  if (code != nullptr && word.parameter != ParameterWord::kInBlock) {
    if (code->loaded.count({word.parameter, word.offset}) == 0) return false;
    if (!code->chooses) return true;
  }
  if (word.is_whole) return true;
  if (word.size > kLargestStructure) return false;
  if (traits.author == Author::Anyone) return structure.pointers == 1 && !structure.has_leftovers;
  if (structure.pointers * sizeof(Address) == word.size) return true;
  if (traits.author == Author::Library) return !structure.has_leftovers;
  const std::string& type = traits.type_of(word.parameter).name;
  return word.offset == 0 && (type.find("TensorInfo<") != std::string::npos ||
                              type.find("Accessor<") != std::string::npos);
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

void judge_pointers(Pointers begin, Pointers end, const Scalars& scalars) {
  for (auto pointer = begin; pointer != end; ++pointer) {
    const KernelTraits& traits = pointer->kernel->traits();
    const bool is_exact = traits.author != Author::Anyone;
    // One number of some size is taken for a count, unless the kernel's stores show otherwise.
    pointer->may_be_base = is_exact ? traits.is_indexed : !scalars.are_at_most_a_count();
    pointer->may_be_end =
        !is_exact && pointer != begin && may_be_range(pointer[-1], *pointer, scalars);
  }
}

void add_kernel(Launch& launch, const Operation& kernel, Pointer::Slot number,
                const AddressSpace& space, std::uint64_t serial) {
  std::vector<Pointer>& pointers = launch.pointers;
  const std::size_t first = pointers.size();
  Scalars scalars = kernel.scalars;
  Structure structure;
  for (auto word = kernel.words.begin(); word != kernel.words.end(); ++word) {
    const Pointer::Slot slot = number << 32U | Pointer::Slot{word->parameter} << 16U | word->offset;
    const auto place = space.pointed_at(word->value);
    if (place.first != nullptr && place.first->made_at <= serial) {
      pointers.push_back(
          {place.first->id() + place.second, place.first, slot, kernel.kernel, *word});
      ++structure.pointers;
    } else if (!word->is_whole && is_leftover(word->value)) {
      structure.has_leftovers = true;
    } else {
      scalars.add(word->value, slot);
    }
    if (word + 1 != kernel.words.end() && word[1].parameter == word->parameter) continue;
    for (std::size_t i = pointers.size() - structure.pointers; i < pointers.size(); ++i)
      pointers[i].is_operand = is_operand(pointers[i], structure);
    structure = {};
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
  for (std::size_t i = 0; is_graph && i < launch.pointers.size(); ++i)
    launch.signature = hash_with(launch.signature, launch.pointers[i].address);
  return launch;
}

void mark_operands_beside(Launch& launch, std::size_t output) {
  std::vector<Pointer>& pointers = launch.pointers;
  const Pointer& stored = pointers[output];
  if (stored.word.size > kLargestStructure) return;
  const auto follows_last = [&](std::size_t i) {
    return i > 0 && i < pointers.size() &&
           pointers[i].slot == pointers[i - 1].slot + Pointer::kNextWord;
  };
  const Kernel& kernel = *stored.kernel;
  if (stored.kernel->traits().author != Author::PyTorch) return;
  if (kernel.symbol.find("reduce_kernel") != std::string::npos) {
    if (follows_last(output)) pointers[output - 1].is_operand = true;
  } else if (kernel.symbol.find("elementwise_kernel") != std::string::npos) {
    // The structure ends with a functor, which may be nothing but padding.
    for (std::size_t i = output + 1; follows_last(i); ++i) {
      const ParameterWord& word = pointers[i].word;
      if (word.offset + Pointer::kNextWord < word.size) pointers[i].is_operand = true;
    }
  }
}

}  // namespace jx
