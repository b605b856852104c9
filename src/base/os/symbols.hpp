#pragma once

#include <dlfcn.h>

namespace jx {

/// From a library that is opened at run time, and stays open. Null if either is missing.
inline void* find_symbol(const char* library, const char* name) {
  void* handle = ::dlopen(library, RTLD_LAZY);
  return handle != nullptr ? ::dlsym(handle, name) : nullptr;
}

}  // namespace jx
