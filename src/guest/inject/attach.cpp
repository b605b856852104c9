#include "guest/inject/attach.hpp"

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "core/model/injection.hpp"
#include "guest/inject/callbacks.hpp"
#include "guest/inject/check/checking.hpp"

namespace jx::inject {
namespace {

std::atomic<bool> attached{false};

/// These come before any context exists, which is when recording has to start.
bool starts_recording(const char* name) {
  return std::strcmp(name, "cuDevicePrimaryCtxRetain") == 0 ||
         std::strncmp(name, "cuCtxCreate", 11) == 0;
}

}  // namespace

void attach() {
  if (attached.exchange(true) || !load_cupti()) return;
  const bool checks = std::getenv(injection::kCheckVariable) != nullptr;
  CUpti_SubscriberHandle subscriber = nullptr;
  if (!succeeded(
          cupti().subscribe(&subscriber, checks ? on_checked_call : on_traced_call, nullptr))) {
    return;
  }
  if (checks) subscribe_for_check(subscriber);
  // By name, since the CUPTI in the process may know functions that our headers do not.
  for (CUpti_CallbackId id = 1; id < kMostFunctions; ++id) {
    const char* name = nullptr;
    if (cupti().callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS ||
        name == nullptr) {
      continue;
    }
    if ((checks ? note_checked_call : note_traced_call)(id, name) || starts_recording(name)) {
      cupti().enable_callback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
  }
}

bool is_attached() {
  return attached;
}

}  // namespace jx::inject
