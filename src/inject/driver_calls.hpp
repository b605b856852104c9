#pragma once

#include <optional>
#include <string>

#include "timeline/recording.hpp"

namespace jx::inject {

/// How to record one function of the driver API. Every runtime, static or shared, ends up there.
struct DriverCall {
  enum class Role { Plain, Query, BeginCapture, EndCapture };

  ApiKind kind = ApiKind::Launch;
  std::uint32_t flags = 0;
  Role role = Role::Plain;
  /// Fills in the call's stream, event and flags from the function's parameters.
  void (*read)(const void* parameters, ApiCall& call) = nullptr;
  /// Whether a null stream is the thread's own, and not the legacy one.
  bool per_thread = false;

  /// Such a call is given its site and its CPU time, which cost too much for every launch.
  bool may_block() const {
    return kind == ApiKind::Copy || (kind >= ApiKind::SyncStream && kind <= ApiKind::Free);
  }
};

/// By CUPTI's name for it, such as "cuMemcpyDtoHAsync_v2_ptsz". Nothing for one that we leave
/// alone.
std::optional<DriverCall> driver_call_named(std::string name);

}  // namespace jx::inject
