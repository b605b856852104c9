#include "guest/inject/cupti.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <cstring>
#include <ctime>

#include "core/model/injection.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

Cupti functions;
std::uint64_t epoch_on_cupti_clock = 0;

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
  leave_word(injection::kNoCupti, (why != nullptr ? why : path) + "\n");
  return false;
}

const Cupti& cupti() {
  return functions;
}

bool succeeded(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return true;
  const char* name = "";
  functions.result_name(result, &name);
  leave_word(injection::kCuptiRefused, std::to_string(result) + " " + name + "\n");
  return false;
}

void note_start() {
  functions.timestamp(&epoch_on_cupti_clock);
  timespec real{};
  ::clock_gettime(CLOCK_REALTIME, &real);
  const auto epoch = static_cast<std::uint64_t>(real.tv_sec * 1000000000LL + real.tv_nsec);
  recorder().add(Tag::Note, Note{NoteKind::Started, epoch, ""});
  recorder().flush();
}

std::uint64_t since_epoch(std::uint64_t cupti_ns) {
  return cupti_ns > epoch_on_cupti_clock ? cupti_ns - epoch_on_cupti_clock : 0;
}

std::uint64_t now_ns() {
  std::uint64_t ns = 0;
  functions.timestamp(&ns);
  return since_epoch(ns);
}

}  // namespace jx::inject
