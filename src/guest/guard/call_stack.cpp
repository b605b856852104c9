#include "guest/guard/call_stack.hpp"

#include <unwind.h>

namespace jx {
namespace {

struct Walk {
  CallStack& stack;
  FramePlaces* places;
};

FramePlace place_of([[maybe_unused]] _Unwind_Context* context,
                    [[maybe_unused]] const FramePlace& callee) {
#if defined(__x86_64__)
  constexpr int kRbp = 6;
  return {::_Unwind_GetCFA(context) - sizeof(Address), ::_Unwind_GetGR(context, kRbp)};
#elif defined(__aarch64__)
  // It is the second word of the record that the callee's frame pointer points to.
  constexpr int kX29 = 29;
  const bool has_record = callee.frame_pointer < ::_Unwind_GetCFA(context);
  return {has_record ? callee.frame_pointer + sizeof(Address) : 0, ::_Unwind_GetGR(context, kX29)};
#else
  return {};
#endif
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* so_far) {
  Walk& walk = *static_cast<Walk*>(so_far);
  CallStack& stack = walk.stack;
  int is_exact = 0;
  const Address address = ::_Unwind_GetIPInfo(context, &is_exact);
  if (address == 0) return _URC_END_OF_STACK;
  if (is_exact != 0) {
    stack.addresses[stack.depth++] = address;
  } else {
    if (FramePlaces* places = walk.places) {
      const FramePlace callee = stack.depth > 0 ? (*places)[stack.depth - 1] : FramePlace{};
      (*places)[stack.depth] = place_of(context, callee);
    }
    stack.add_return_to(address);
  }
  return stack.depth < CallStack::kDeepest ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

CallStack current_stack(FramePlaces* places) {
  CallStack stack{};
  if (places != nullptr) *places = {};
  Walk walk{stack, places};
  ::_Unwind_Backtrace(add_frame, &walk);
  return stack;
}

}  // namespace jx
