#pragma once

#include "guest/inject/cupti.hpp"

namespace jx::inject {

// What `trace` does with the driver's calls.

/// Returns whether to subscribe to the function.
bool note_traced_call(CUpti_CallbackId id, const char* name);

void CUPTIAPI on_traced_call(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void* callback_data);

}  // namespace jx::inject
