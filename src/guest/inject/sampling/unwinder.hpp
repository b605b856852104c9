#pragma once

#include <string_view>
#include <unordered_map>

#include "guest/inject/sampling/frame_rules.hpp"
#include "guest/inject/sampling/modules.hpp"

namespace jx::inject {

/// The registers that unwinding needs. Of a sleeping thread the kernel tells only the first two.
struct Registers {
  Address instruction = 0;
  Address stack_pointer = 0;
  std::optional<Address> frame_pointer = {};
  std::optional<Address> link = {};  ///< AArch64's x30.
};

/// Unwinds other threads' stacks. No stack or table can make it fault, since it reads them all
/// through the kernel or from a copy. Only the sampler's thread uses it.
class Unwinder {
 public:
  explicit Unwinder(LiveMemory& memory) : memory_(memory) {}

  /// An address inside each call in progress, innermost first, or none unless they reach the
  /// outermost frame. The stack is read from `copy`, which starts at `copied_from`, if there is
  /// one.
  std::vector<Address> unwind(Registers registers, std::string_view copy = {},
                              Address copied_from = 0);

  /// They are as of the last call of `unwind` or `refresh`.
  const Modules& modules() const { return modules_; }
  void refresh();

 private:
  const std::optional<FrameRules>& rules_at(Address instruction);
  std::optional<Address> stack_word(Address address);
  std::optional<Address> value_of(const Location& location, const Registers& registers,
                                  std::optional<Address> cfa);
  std::optional<Registers> caller_of(Registers registers, const FrameRules& rules);

  LiveMemory& memory_;
  Modules modules_;
  std::unordered_map<Address, std::optional<FrameRules>> rules_;
  std::string_view copy_;
  Address copied_from_ = 0;
};

}  // namespace jx::inject
