// Where the guest starts: the driver calls InitializeInjection, or the loader runs a constructor.

#include <cuda.h>
#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "core/model/injection.hpp"
#include "guest/inject/recorder.hpp"
#include "guest/inject/way_in.hpp"

namespace jx::inject {
namespace {

std::atomic<bool> attached{false};
WayIn* chosen_way = nullptr;

bool is_set(const char* variable) {
  return std::getenv(variable) != nullptr;
}

bool is_being_traced() {
  return is_set(injection::kFolderVariable);
}

bool uses_proxy() {
  return is_being_traced() && is_set(injection::kProxyVariable);
}

Subscriber& chosen_subscriber() {
  if (is_set(injection::kCheckVariable)) return checker();
  return holder() != nullptr ? *holder() : tracer();
}

void attach_cupti_once() {
  if (attached.exchange(true)) return;
#if JX_HAS_CUPTI
  attach_cupti(chosen_subscriber());
#endif
}

void note_unseen_start() {
  Dl_info hook{};
  Dl_info own{};
  const bool is_hidden = ::dladdr(::dlsym(RTLD_DEFAULT, "__gmon_start__"), &hook) != 0 &&
                         ::dladdr(&attached, &own) != 0 && hook.dli_fbase != own.dli_fbase;
  note_bypass(is_hidden ? "A program that is linked with -pg hides the driver's loading from us."
                        : "A process started CUDA without our seeing it, as when LD_PRELOAD is "
                          "reset on the way to it.");
}

/// AddressSanitizer wraps the functions that the shim does, and takes faults for its own.
void refuse_to_check_under_sanitizer() {
  if (!is_set(injection::kCheckVariable) || ::dlsym(RTLD_DEFAULT, "__asan_init") == nullptr) return;
  write_status_file(injection::kSanitized, program_invocation_short_name + std::string("\n"));
  std::_Exit(EXIT_FAILURE);
}

__attribute__((constructor)) void on_load() {
  if (!is_being_traced()) return;
  refuse_to_check_under_sanitizer();
  write_status_file(injection::kLoaded);
  map_process_table();
  if (uses_proxy()) attach_proxy(chosen_subscriber());
  if (is_set(injection::kEarlyVariable)) attach_cupti_once();
}

/// Tells a program whose calls never came to us from one that never used CUDA.
__attribute__((destructor)) void on_unload() {
  if (!is_being_traced() || attached || (uses_proxy() && !proxy_missed_driver())) return;
  void* driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const auto count_devices = reinterpret_cast<decltype(&cuDeviceGetCount)>(
      driver != nullptr ? ::dlsym(driver, "cuDeviceGetCount") : nullptr);
  int devices = 0;
  const CUresult answer =
      count_devices != nullptr ? count_devices(&devices) : CUDA_ERROR_NOT_INITIALIZED;
  if (answer != CUDA_SUCCESS && answer != CUDA_ERROR_DEINITIALIZED) return;
  uses_proxy() ? note_unseen_start() : write_status_file(injection::kNeverCalled);
}

}  // namespace

WayIn& way_in() {
  return *chosen_way;
}

void set_way_in(WayIn& way) {
  chosen_way = &way;
}

bool has_check_letter(char letter) {
  const char* letters = std::getenv(injection::kCheckVariable);
  return letters != nullptr && std::strchr(letters, letter) != nullptr;
}

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)

/// The driver calls this inside cuInit. The proxy should have seen that call.
extern "C" __attribute__((visibility("default"))) int InitializeInjection() {
  if (uses_proxy()) {
    if (!proxy_saw_call()) note_unseen_start();
  } else if (is_being_traced()) {
    attach_cupti_once();
  }
  return 1;
}

/// The C library's start-up code in each program and shared library calls this, if anyone defines
/// it, once that has been linked and before its constructors run. So we hear of the driver however
/// it is loaded, with nothing in front of dlopen or dlsym, whose answers depend on who calls them.
extern "C" __attribute__((visibility("default"))) void __gmon_start__() {
  if (uses_proxy()) attach_proxy(chosen_subscriber());
}

// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

}  // namespace jx::inject
