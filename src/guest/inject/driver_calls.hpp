#pragma once

#include <optional>
#include <string>

#include "core/model/recording.hpp"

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

  /// The call's result must be set.
  void read_into(ApiCall& call, const void* parameters) const {
    if (read != nullptr) read(parameters, call);
    if (call.stream == 0) call.stream = per_thread ? kThreadStream : kLegacyStream;
  }

  /// Such a call is given its site and its CPU time, which cost too much for every launch.
  bool may_block() const {
    return kind == ApiKind::Copy || (kind >= ApiKind::SyncStream && kind <= ApiKind::Free);
  }
};

/// By CUPTI's name for it, such as "cuMemcpyDtoHAsync_v2_ptsz". Nothing for one that we leave
/// alone.
std::optional<DriverCall> driver_call_named(std::string name);

/// Whether it was there.
bool strip_suffix(std::string& name, const std::string& suffix);

/// Takes off what says that the default stream is the thread's own, and returns whether it is.
inline bool strip_stream_suffix(std::string& name) {
  return strip_suffix(name, "_ptsz") || strip_suffix(name, "_ptds");
}

}  // namespace jx::inject
