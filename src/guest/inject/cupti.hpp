#pragma once

#include <cupti_activity.h>
#include <cupti_callbacks.h>

#include <cstdint>

namespace jx::inject {

/// CUDA 13's driver has about 800 functions.
constexpr std::size_t kMostFunctions = 2048;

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

/// Loads it. On failure, leaves word of why for the tracer.
bool load_cupti();

/// Only after load_cupti has succeeded.
const Cupti& cupti();

/// On failure, leaves word of why for the tracer.
bool succeeded(CUptiResult result);

/// Starts the clock that records are timed by, and writes the first of them.
void note_start();

/// From CUPTI's clock to nanoseconds since that epoch.
std::uint64_t since_epoch(std::uint64_t cupti_ns);
std::uint64_t now_ns();

}  // namespace jx::inject
