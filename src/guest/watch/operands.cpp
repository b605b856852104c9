// The layouts are those of PyTorch 2.11, cuDNN 9 and cuBLAS 13. Another one finds no pointers where
// it looks, and its inputs are then counted as not checked.

#include "guest/watch/operands.hpp"

namespace jx {
namespace {

constexpr std::size_t kPointerBytes = sizeof(Address);

/// Marks `count` words from `offset` on, if every one of them is a pointer. The one at `output`
/// among them, if any, is written.
void mark_array(PointerRun begin, PointerRun end, std::size_t offset, std::size_t count,
                std::size_t output) {
  const auto first =
      std::find_if(begin, end, [&](const Pointer& p) { return p.word.offset == offset; });
  const auto length = static_cast<std::ptrdiff_t>(count);
  if (count == 0 || end - first < length ||
      first[length - 1].word.offset != offset + (count - 1) * kPointerBytes)
    return;
  std::for_each(first, first + length, [](Pointer& pointer) { pointer.is_operand = true; });
  if (output < count) first[static_cast<std::ptrdiff_t>(output)].is_output = true;
}

/// A lambda that holds an OffsetCalculator for N tensors, then their addresses, then a functor.
void mark_strided(PointerRun begin, PointerRun end) {
  constexpr std::size_t kLargestFunctor = 64;
  for (std::size_t tensors = 1; tensors <= 8; ++tensors) {
    const std::size_t offset = (304 + 100 * tensors + 7) / 8 * 8;
    if (begin->word.size - (offset + tensors * kPointerBytes) <= kLargestFunctor)
      mark_array(begin, end, offset, tensors, 0);
  }
}

/// A TensorListMetadata has a row of addresses for each list, and a column for each tensor.
struct TensorLists {
  std::size_t rows = 0;
  std::size_t columns = 0;

  static TensorLists of_size(std::size_t bytes, std::size_t rows) {
    constexpr std::array<std::size_t, 6> kColumns = {0, 110, 64, 48, 36, 30};
    constexpr std::size_t kBlockTables = 1608;
    const std::size_t columns = rows < kColumns.size() ? kColumns[rows] : 0;
    return {bytes == (rows + 1) * columns * kPointerBytes + kBlockTables ? rows : 0, columns};
  }
};

/// A column is in use if the kernel stores through it, and through each before it.
void mark_tensor_lists(PointerRun begin, PointerRun end, const std::vector<Address>& outputs) {
  const TensorLists lists = TensorLists::of_size(begin->word.size, begin->kernel->traits().lists);
  const std::size_t row_bytes = lists.columns * kPointerBytes;
  if (lists.rows < 2) return;
  end = std::find_if(begin, end,
                     [&](const Pointer& p) { return p.word.offset >= lists.rows * row_bytes; });
  std::vector<bool> is_stored(lists.columns);
  std::set<Address> unused(outputs.begin(), outputs.end());
  const auto column_of = [&](const Pointer& p) {
    return p.word.offset % row_bytes / kPointerBytes;
  };
  for (auto pointer = begin; pointer != end; ++pointer) {
    if (unused.erase(pointer->address) != 0) is_stored[column_of(*pointer)] = true;
  }
  const auto in_use = static_cast<std::size_t>(
      std::find(is_stored.begin() + 1, is_stored.end(), false) - is_stored.begin());
  for (auto pointer = begin; pointer != end; ++pointer)
    pointer->is_operand = column_of(*pointer) < in_use;
}

/// A library's inputs come shortly before its output.
void mark_before_outputs(PointerRun begin, PointerRun end, const std::vector<Address>& outputs) {
  constexpr Pointer::Slot kNear = 160;
  Pointer::Slot output = 0;
  for (auto pointer = end; pointer-- != begin;) {
    if (std::count(outputs.begin(), outputs.end(), pointer->address) > 0) output = pointer->slot;
    if (output - pointer->slot <= kNear && output != 0) pointer->is_operand = true;
  }
}

bool is_operand_by_itself(const Pointer& pointer, std::size_t pointers, bool has_leftovers) {
  const KernelTraits& traits = pointer.kernel->traits();
  const ParameterWord& word = pointer.word;
  const KernelCode* code = pointer.kernel->code;
  // Parameters that come as one block are not told apart.
  if (code != nullptr && word.parameter != ParameterWord::kInBlock) {
    if (code->loaded.count({word.parameter, word.offset}) == 0) return false;
    if (!code->chooses) return true;
  }
  if (word.is_whole) return true;
  if (traits.author == Author::Anyone) return pointers == 1 && !has_leftovers;
  if (pointers * kPointerBytes == word.size) return true;
  if (traits.layout == Structures::Cleared) return !has_leftovers;
  // A view of a tensor starts with its address, but a functor may start with padding.
  return word.offset == 0 &&
         (traits.author == Author::Library ? pointers == 1
                                           : traits.type_of(word.parameter).is_tensor_view);
}

}  // namespace

void mark_operands(PointerRun begin, PointerRun end, bool has_leftovers, const Scalars& scalars) {
  if (begin == end) return;
  for (auto pointer = begin; pointer != end; ++pointer)
    pointer->is_operand =
        is_operand_by_itself(*pointer, static_cast<std::size_t>(end - begin), has_leftovers);
  constexpr std::size_t kFromSourceToEnd = 64;  // in a ReduceOp, whose destination comes next
  const Structures layout = begin->kernel->traits().layout;
  // The kernel takes a count, a functor and then an array of addresses.
  if (layout == Structures::Contiguous && begin->word.parameter == 2)
    mark_array(begin, end, 0, begin->word.size / kPointerBytes, 0);
  if (layout == Structures::Strided) mark_strided(begin, end);
  if (layout == Structures::Reduction)
    mark_array(begin, end, begin->word.size - kFromSourceToEnd, 2, 1);
  if (layout == Structures::Concatenation)
    mark_array(begin, end, 0, scalars.grid_rows, scalars.grid_rows);
}

void mark_operands_by_outputs(Launch& launch, const std::vector<Address>& outputs) {
  for (auto begin = launch.pointers.begin(); begin != launch.pointers.end();) {
    const auto end = std::find_if(begin, launch.pointers.end(), [&](const Pointer& pointer) {
      return pointer.slot - pointer.word.offset != begin->slot - begin->word.offset;
    });
    const KernelTraits& traits = begin->kernel->traits();
    if (traits.lists > 0) mark_tensor_lists(begin, end, outputs);
    if (traits.author == Author::Library && end - begin > 1)
      mark_before_outputs(begin, end, outputs);
    begin = end;
  }
}

}  // namespace jx
