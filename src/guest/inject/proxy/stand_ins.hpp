#pragma once

#include <string>

#include "guest/inject/driver_calls.hpp"

namespace jx::inject {

// Functions that take the place of the driver's, whatever their parameters.

/// A call's arguments, as x86-64 and AArch64 both pass them: each integer or pointer takes a word,
/// in a register or on the stack. No function of the driver's has more. The words that a function
/// lacks hold whatever was there, and it ignores them.
struct RawArguments {
  std::array<Address, 14> words;
  std::array<double, 2> reals;
};

struct StandIn {
  Address original = 0;
  std::string name;
  DriverCall form;

  /// Calls the driver's own function, and returns its CUresult.
  std::uint32_t forward(const RawArguments& given) const;
};

/// What every stand-in does, on the program's own thread.
std::uint32_t intercept(const StandIn& function, RawArguments given);

/// Returns the address of the new stand-in, or 0 if there are too many. Only one thread at a time
/// may call this or `forget_stand_ins`, as the loader's lock sees to.
Address add_stand_in(StandIn function);

/// For when the driver has been unloaded.
void forget_stand_ins();

/// Each of these two returns 0 for an address that it does not know.
Address stand_in_for(Address original);
Address original_of(Address stand_in);

}  // namespace jx::inject
