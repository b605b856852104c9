#include "guard/call_stack.hpp"

#include <unwind.h>

#include <utility>

namespace jx {
namespace {

struct Walk {
  CallStack& stack;
  ReturnSlots* slots;
  Address callees_record;
};

Address return_slot([[maybe_unused]] _Unwind_Context* context, [[maybe_unused]] Walk& walk) {
#if defined(__x86_64__)
  return ::_Unwind_GetCFA(context) - sizeof(Address);  // just under the caller's frame
#elif defined(__aarch64__)
  constexpr int kFramePointer = 29;  // to the callee's record, whose second word it is
  const Address record =
      std::exchange(walk.callees_record, ::_Unwind_GetGR(context, kFramePointer));
  return record < ::_Unwind_GetCFA(context) ? record + sizeof(Address) : 0;
#else
  return 0;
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
    if (walk.slots != nullptr) (*walk.slots)[stack.depth] = return_slot(context, walk);
    stack.add_return_to(address);
  }
  return stack.depth < CallStack::kDeepest ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

CallStack current_stack(ReturnSlots* slots) {
  CallStack stack{};
  if (slots != nullptr) *slots = {};
  Walk walk{stack, slots, 0};
  ::_Unwind_Backtrace(add_frame, &walk);
  return stack;
}

}  // namespace jx
