#pragma once

#include <atomic>
#include <string>

#include "guest/watch/kernel_code.hpp"

namespace jx {

/// What a kernel's symbol says of one parameter.
struct ParameterType {
  std::string name;
  bool is_pointer = false;
  bool is_const = false;    ///< What it points to is.
  std::size_t element = 0;  ///< The size of what it points to, if that is a number.
  bool is_tensor_view = false;
  bool has_indices = false;  ///< It points to integers of eight bytes, or is a view of such.
};

/// Who wrote a kernel, which decides what its pointers prove.
enum class Author : std::uint8_t {
  Anyone,
  /// Its pointers are to its operands themselves, and it never waits for another stream by a flag.
  Library,
  /// The same, but its structures are only partly filled in, and the rest holds old addresses.
  PyTorch,
};

/// What is known of the structures that a kernel takes.
enum class Structures : std::uint8_t {
  Unknown,
  Cleared,  ///< They start out as zeros.
  // These are PyTorch's.
  Contiguous,
  Strided,
  Reduction,
  Concatenation,
};

struct KernelTraits {
  Author author = Author::Anyone;
  Structures layout = Structures::Unknown;
  std::size_t lists = 0;  ///< Of tensors, for one of PyTorch's _foreach operations.
  /// It finds its elements by indices in memory, so a pointer of its is only a base.
  bool is_indexed = false;
  /// It may tell another stream of its progress, or wait for one, through memory.
  bool may_synchronise = false;
  std::vector<ParameterType> parameters;  ///< None unless the symbol is a C++ one.

  /// A type with no name, for a parameter that the symbol does not describe.
  const ParameterType& type_of(std::size_t parameter) const;
};

Author author_of(const std::string& symbol);

/// `launcher` is whose code launches it, which counts where the symbol says nothing.
KernelTraits traits_of_kernel(const std::string& symbol, Author launcher = Author::Anyone);

/// One kernel of the program's. It lasts as long as the process.
struct Kernel {
  std::string symbol;
  const ParameterSizes* sizes = nullptr;  ///< Null if unknown.
  std::uint32_t name = 0;

  // Any thread may use these four with no lock.
  std::atomic<std::uint32_t> quiet_launches{0};  ///< In a row, with nothing to learn from them.
  std::atomic<bool> was_code_sought{false};
  std::atomic<Author> launcher{Author::Anyone};
  std::atomic<const KernelCode*> code{nullptr};  ///< Null if unknown.

  /// The first call takes time, which a program with one stream is spared. It needs the watcher's
  /// lock.
  const KernelTraits& traits() {
    if (!known_traits || (known_traits->author == Author::Anyone && launcher != Author::Anyone))
      known_traits = traits_of_kernel(symbol, launcher);
    return *known_traits;
  }

  std::optional<KernelTraits> known_traits;
};

}  // namespace jx
