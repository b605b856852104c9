#pragma once

#include <cuda.h>

#include "base/error.hpp"

namespace jx {

// The driver's library is opened at run time: a program linked to it cannot start without one.

/// Throws an Error unless `code` is success.
void check_driver(CUresult code, const char* call);

/// `name` is the exported one, with any "_v2". Throws an Error if the driver lacks it.
void* driver_symbol(const char* name);

CUcontext current_context();
void make_current(CUcontext context);

/// A second context on the current device, which becomes current. It lasts as long as the process.
CUcontext create_context();

}  // namespace jx

/// Calls a driver function that has had one form in every release, with the header's own types.
#define JX_DRIVER(function, ...)                                                            \
  ::jx::check_driver(                                                                       \
      reinterpret_cast<decltype(&(function))>(::jx::driver_symbol(#function))(__VA_ARGS__), \
      #function)
