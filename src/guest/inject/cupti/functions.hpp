#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>

namespace jx::inject {

/// CUPTI, found at run time. A program such as PyTorch brings its own, and a process can have only
/// one, so this library is not linked to any.
struct Cupti {
  decltype(&cuptiSubscribe) subscribe;
  decltype(&cuptiEnableCallback) enable_callback;
  decltype(&cuptiGetCallbackState) callback_state;
  decltype(&cuptiGetCallbackName) callback_name;
  decltype(&cuptiGetResultString) result_name;
  decltype(&cuptiGetTimestamp) timestamp;
  decltype(&cuptiActivityEnable) enable_activity;
  decltype(&cuptiActivityRegisterCallbacks) register_buffers;
  decltype(&cuptiActivityGetNextRecord) next_record;
  decltype(&cuptiActivityGetNumDroppedRecords) dropped_records;
  decltype(&cuptiActivityFlushAll) flush;
};

/// On failure, writes a status file that says why.
bool load_cupti();

/// From here on, a status file says so if the program tries to use CUPTI itself.
void watch_for_other_profilers();

/// Only after load_cupti has succeeded.
const Cupti& cupti();

/// On failure, writes a status file that says why.
bool succeeded(CUptiResult result);

}  // namespace jx::inject
