#include "guest/inject/check/checked_call.hpp"

#include <cstdlib>
#include <cstring>

#include "core/model/injection.hpp"
#include "guest/inject/call_sites.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {

const CheckOptions& check_options() {
  static const CheckOptions options = [] {
    const char* letters = std::getenv(injection::kCheckVariable);
    const auto has = [&](char letter) {
      return letters != nullptr && std::strchr(letters, letter) != nullptr;
    };
    return CheckOptions{has(injection::kExclusiveManaged), has(injection::kSerialize),
                        !has(injection::kNoSizeQueries)};
  }();
  return options;
}

bool CheckedCall::is_captured() const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (has_captured() && call.stream != kLegacyStream) driver().is_capturing(stream(), &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

const Call& CheckedCall::located() {
  if (call.name != 0) return call;
  call.site = current_site(seen);
  call.name = recorder().name_number(seen.function);
  return call;
}

}  // namespace jx::inject
