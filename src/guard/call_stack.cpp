#include "guard/call_stack.hpp"

#include <unwind.h>

namespace jx {

CallStack current_stack() {
  CallStack stack{};
  ::_Unwind_Backtrace(
      [](_Unwind_Context* context, void* filled) {
        CallStack& out = *static_cast<CallStack*>(filled);
        int is_exact = 0;
        const Address address = ::_Unwind_GetIPInfo(context, &is_exact);
        // A return address may be on the line after the call.
        out.addresses[out.depth++] = is_exact != 0 ? address : address - 1;
        return out.depth < out.addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &stack);
  return stack;
}

}  // namespace jx
