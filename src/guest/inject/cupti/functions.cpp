#include "guest/inject/cupti/functions.hpp"

#include <dlfcn.h>

#include <cstdlib>

#include "core/model/injection.hpp"
#include "guest/inject/loaded_library.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

Cupti functions;

template <auto Function, class... Given>
CUptiResult tell_of_other_profiler(Given... given) {
  write_status_file(injection::kOwnProfiler);
  return (functions.*Function)(given...);
}

}  // namespace

bool load_cupti() {
  const std::vector<LoadedLibrary> in_process = LoadedLibrary::all_named("libcupti.so");
  std::string path = in_process.empty() ? "" : in_process.front().path();
  const char* named = std::getenv(injection::kCuptiVariable);
  if (path.empty()) path = named != nullptr ? named : "libcupti.so";
  void* library = ::dlopen(path.c_str(), RTLD_LAZY);
  bool whole = library != nullptr;
  const auto find = [&](auto& function, const char* name) {
    if (whole)
      function = reinterpret_cast<std::decay_t<decltype(function)>>(::dlsym(library, name));
    whole = whole && function != nullptr;
  };
  find(functions.subscribe, "cuptiSubscribe");
  find(functions.enable_callback, "cuptiEnableCallback");
  find(functions.callback_state, "cuptiGetCallbackState");
  find(functions.callback_name, "cuptiGetCallbackName");
  find(functions.result_name, "cuptiGetResultString");
  find(functions.timestamp, "cuptiGetTimestamp");
  find(functions.enable_activity, "cuptiActivityEnable");
  find(functions.register_buffers, "cuptiActivityRegisterCallbacks");
  find(functions.next_record, "cuptiActivityGetNextRecord");
  find(functions.dropped_records, "cuptiActivityGetNumDroppedRecords");
  find(functions.flush, "cuptiActivityFlushAll");
  if (whole) return true;
  const char* why = ::dlerror();
  write_status_file(injection::kNoCupti, (why != nullptr ? why : path) + "\n");
  return false;
}

void watch_for_other_profilers() {
  const decltype(functions.subscribe) subscribe = tell_of_other_profiler<&Cupti::subscribe>;
  const decltype(functions.register_buffers) register_buffers =
      tell_of_other_profiler<&Cupti::register_buffers>;
  for (const LoadedLibrary& library : LoadedLibrary::all_named("libcupti.so")) {
    library.redirect([&](const char* /*name*/, Address function) {
      const auto is = [&](auto known) { return function == reinterpret_cast<Address>(known); };
      if (is(functions.subscribe)) return reinterpret_cast<Address>(subscribe);
      return is(functions.register_buffers) ? reinterpret_cast<Address>(register_buffers) : 0;
    });
  }
}

const Cupti& cupti() {
  return functions;
}

bool succeeded(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return true;
  const char* name = "";
  functions.result_name(result, &name);
  write_status_file(injection::kCuptiRefused, std::to_string(result) + " " + name + "\n");
  return false;
}

}  // namespace jx::inject
