#include "guest/guard/string_functions.hpp"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <unwind.h>

namespace jx {
namespace {

/// The unwinder takes the address for a return address, and looks at the byte before.
void* function_around(Address instruction) {
  return ::_Unwind_FindEnclosingFunction(pointer_to(instruction + 1));
}

}  // namespace

StringFunctions::StringFunctions() {
  void* library = ::dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
  for (const char* name :
       {"memchr",  "memrchr",   "rawmemchr", "strlen",  "strnlen",      "strchr",
        "strrchr", "strchrnul", "strcpy",    "stpcpy",  "strncpy",      "stpncpy",
        "strcat",  "strncat",   "strcmp",    "strncmp", "strcasecmp_l", "strncasecmp_l",
        "strstr",  "strspn",    "strcspn",   "strpbrk", "wcslen",       "wcsnlen",
        "wcschr",  "wcsrchr",   "wmemchr",   "wcscmp",  "wcsncmp"}) {
    // That is the version which the loader chose for this processor.
    const void* chosen = library != nullptr ? ::dlsym(library, name) : nullptr;
    void* start = chosen != nullptr ? function_around(address_of(chosen)) : nullptr;
    if (start != nullptr) starts_.push_back(start);
  }
}

bool StringFunctions::are_among(const CallStack& stack) const {
  return std::any_of(
      stack.addresses.begin(), stack.addresses.begin() + stack.depth, [&](Address address) {
        return std::count(starts_.begin(), starts_.end(), function_around(address)) > 0;
      });
}

}  // namespace jx
