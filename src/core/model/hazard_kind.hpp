#pragma once

#include "base/names.hpp"

namespace jx {

enum class HazardKind {
  HostReadInFlight,
  HostWriteInFlight,
  UnorderedStreams,
  UseAfterRelease,
  ManagedTouchedWhileBusy,
  HostAttachedUsedByGpu,
  AttachedToAnotherStream,
  WrongContext,
  ArrayHandleAsPointer,
  PitchIgnored,
  LateError,  ///< Seen in a call's result; no rule gives it.
};

template <>
struct EnumNames<HazardKind> {
  static constexpr const char* kWhat = "hazard";
  static std::vector<std::string> names() {
    return {"host-read-in-flight",
            "host-write-in-flight",
            "unordered-streams",
            "use-after-release",
            "managed-touched-while-busy",
            "host-attached-used-by-gpu",
            "attached-to-another-stream",
            "wrong-context",
            "array-handle-as-pointer",
            "pitch-ignored",
            "late-error"};
  }
};

}  // namespace jx
