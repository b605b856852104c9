#pragma once

#include "commands/scenario/script.hpp"

namespace jx {

/// One allocation: a plane of a slot of a declared buffer. A slot's planes are adjacent.
struct Plane {
  const BufferDeclaration* buffer = nullptr;
  int number = 0;  ///< 1 for NV12's chroma.
  Size2d size;
  bool allocated_by_a_step = false;  ///< If false, the plane exists from the start.
};

struct Region {
  std::size_t plane = 0;
  int first_row = 0;
  int rows = 0;
};

/// One execution of a step. A timer has two, for its start and its end.
struct Op {
  const Step* step = nullptr;
  std::vector<Region> reads;
  std::optional<Region> target;
  std::optional<int> iteration;           ///< The innermost repeat's counter.
  std::optional<std::size_t> cpu_timer;   ///< The op that started the innermost CPU timer.
  std::optional<std::size_t> ends_timer;  ///< The op that started the timer ending here.
};

/// A variant with its repeats written out. It points into the variant, which must stay in place.
struct Plan {
  const Variant* variant = nullptr;
  std::vector<Plane> planes;
  std::vector<Op> ops;
  double scripted_us = 0;  ///< Kernels and sleeps, added up.

  const Declaration& thread_of(const Step& step) const { return variant->threads[step.thread]; }

  /// The context that the step's stream belongs to.
  std::size_t stream_context(const Step& step) const;
};

/// Throws an InputError that names the step if the variant cannot be performed or is over a limit.
Plan make_plan(const Variant& variant);

/// Throws InputError unless CUDA could perform the step on its operands.
void check_step(const Step& step, const Variant& variant);

}  // namespace jx
