#pragma once

#include <dlfcn.h>

#include <atomic>

#include "guest/guard/shim_hooks.hpp"

namespace jx::shim {

/// Null until something guards pages. Till then every call goes straight through.
extern std::atomic<const ShimHooks*> hooks;

template <class Function>
Function* find_next(std::atomic<Function*>& found, const char* name) {
  if (found == nullptr) found = reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
  return found;
}

}  // namespace jx::shim

// Starts the definition of our `symbol`. It has another C++ name, so that what the C library's
// headers make of the real one does not matter.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define JX_DEFINE_AS(name, symbol, Result, parameters)                                 \
  __attribute__((visibility("default"))) Result own_##name parameters __asm__(symbol); \
  Result own_##name parameters

// This also gives the one that it hides as next_NAME(). That is looked up as we are loaded, since a
// signal handler may not.
#define JX_INTERPOSE_AS(name, symbol, Result, parameters)     \
  static auto next_##name() {                                 \
    static std::atomic<Result(*) parameters> found{nullptr};  \
    return ::jx::shim::find_next(found, symbol);              \
  }                                                           \
  __attribute__((constructor)) static void look_up_##name() { \
    next_##name();                                            \
  }                                                           \
  JX_DEFINE_AS(name, symbol, Result, parameters)
// NOLINTEND(bugprone-macro-parentheses)

#define JX_INTERPOSE(name, Result, parameters) JX_INTERPOSE_AS(name, #name, Result, parameters)
