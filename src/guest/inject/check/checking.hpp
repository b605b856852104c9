#pragma once

#include "guest/inject/cupti.hpp"

namespace jx::inject {

// What `check` does with the driver's calls.

/// Subscribes to what it needs besides them.
void subscribe_for_check(CUpti_SubscriberHandle subscriber);

/// Returns whether to subscribe to the function.
bool note_checked_call(CUpti_CallbackId id, const char* name);

void CUPTIAPI on_checked_call(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void* callback_data);

}  // namespace jx::inject
