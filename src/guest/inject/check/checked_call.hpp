#pragma once

#include "guest/inject/call_stream.hpp"
#include "guest/inject/driver.hpp"
#include "guest/watch/session.hpp"

namespace jx::inject {

struct CheckOptions {
  bool managed_is_exclusive;
  bool serialize;
  bool asks_for_sizes;
  bool counts_frames;
};

const CheckOptions& check_options();

/// A call of the driver's, on its way in or out. It is used only under an InGuestCode.
struct CheckedCall {
  Session& session;
  const Interception& seen;
  Call call = describe(seen);

  const Arguments& arguments() const { return seen.arguments; }
  Session::Locked watcher() const { return session.lock(); }
  bool succeeded() const { return call.result == CUDA_SUCCESS; }

  /// The stream as the driver takes it from any thread's code, which is never null.
  CUstream stream() const { return static_cast<CUstream>(pointer_to(call.stream)); }

  bool is_captured() const { return is_being_captured(call); }

  /// The call with its site and its function's name, which take time to find. The watcher must not
  /// be locked.
  const Call& located();
};

struct CallHandlers {
  void (*enter)(CheckedCall& call) = nullptr;
  void (*leave)(CheckedCall& call) = nullptr;  ///< It runs whether or not the call succeeded.
};

}  // namespace jx::inject
