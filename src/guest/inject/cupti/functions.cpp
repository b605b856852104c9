#include "guest/inject/cupti/functions.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <cstring>

#include "core/model/injection.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

Cupti functions;

std::string cupti_in_process() {
  std::string path;
  ::dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* found) {
        const char* slash = std::strrchr(module->dlpi_name, '/');
        if (slash == nullptr || std::strncmp(slash, "/libcupti", 9) != 0) return 0;
        *static_cast<std::string*>(found) = module->dlpi_name;
        return 1;
      },
      &path);
  return path;
}

}  // namespace

bool load_cupti() {
  std::string path = cupti_in_process();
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
