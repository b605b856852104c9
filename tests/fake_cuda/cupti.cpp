// The fake libcupti.so. It numbers the functions that the fake driver exports.

#include <dlfcn.h>
#include <elf.h>
#include <link.h>

#include <array>
#include <atomic>
#include <cstring>
#include <map>

#include "fake_cuda/engine.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
namespace {

union Activity {
  CUpti_ActivityKernel4 kernel;
  CUpti_ActivityMemcpy copy;
  CUpti_ActivityMemset memset;
};

struct Profiler {
  std::vector<std::string> names = {""};
  std::map<std::string, CUpti_CallbackId, std::less<>> enabled;
  CUpti_CallbackFunc callback = nullptr;
  void* user = nullptr;
  std::atomic<bool> wants_resources{false};
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  std::mutex mutex;
  std::vector<Activity> ended;
};

/// A library's dynamic strings have the name of each function that it exports.
std::vector<std::string> driver_functions() {
  link_map* map = nullptr;
  ::dlinfo(::dlopen("libcuda.so.1", RTLD_LAZY), RTLD_DI_LINKMAP, &map);
  std::map<long, ElfW(Addr)> entries;
  for (const ElfW(Dyn)* entry = map->l_ld; entry->d_tag != DT_NULL; ++entry)
    entries[entry->d_tag] = entry->d_un.d_ptr;
  const auto* strings = reinterpret_cast<const char*>(entries[DT_STRTAB]);  // NOLINT
  std::vector<std::string> names = {""};
  for (const char* name = strings; name < strings + entries[DT_STRSZ];
       name += std::strlen(name) + 1) {
    if (std::strncmp(name, "cu", 2) == 0) names.emplace_back(name);
  }
  return names;
}

Profiler& profiler() {
  static auto* const instance = [] {
    auto* made = new Profiler;
    made->names = driver_functions();
    return made;
  }();
  return *instance;
}

void on_call(CUpti_CallbackData& data) {
  const auto found = profiler().enabled.find(data.functionName);
  if (found != profiler().enabled.end())
    profiler().callback(profiler().user, CUPTI_CB_DOMAIN_DRIVER_API, found->second, &data);
}

void on_context_ending() {
  CUpti_ResourceData data{};
  data.context = fake::the_context();
  if (!profiler().wants_resources) return;
  profiler().callback(profiler().user, CUPTI_CB_DOMAIN_RESOURCE,
                      CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &data);
}

std::uint8_t kind_of(fake::Memory memory) {
  constexpr std::array<CUpti_ActivityMemoryKind, 4> kKinds = {
      CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE, CUPTI_ACTIVITY_MEMORY_KIND_PINNED,
      CUPTI_ACTIVITY_MEMORY_KIND_MANAGED, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE};
  return static_cast<std::uint8_t>(kKinds.at(static_cast<std::size_t>(memory)));
}

void on_work(const fake::Operation& operation, std::uint64_t start_ns, std::uint64_t end_ns) {
  using Kind = fake::Operation::Kind;
  if (operation.kind == Kind::Untimed) return;
  Activity activity;
  std::memset(&activity, 0, sizeof activity);
  const auto fill = [&](auto& record, CUpti_ActivityKind kind) {
    record.kind = kind;
    record.start = start_ns;
    record.end = end_ns;
    record.correlationId = operation.correlation;
  };
  const CUDA_MEMCPY3D& box = operation.copy;
  if (operation.kind == Kind::Kernel) {
    CUpti_ActivityKernel4& kernel = activity.kernel;
    fill(kernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    kernel.name = operation.kernel->name.c_str();
    kernel.gridX = kernel.gridY = kernel.gridZ = kernel.blockY = kernel.blockZ = 1;
    kernel.blockX = operation.threads;
  } else if (operation.kind == Kind::Copy) {
    fill(activity.copy, CUPTI_ACTIVITY_KIND_MEMCPY);
    activity.copy.bytes = box.WidthInBytes * box.Height * box.Depth;
    activity.copy.srcKind = kind_of(operation.from);
    activity.copy.dstKind = kind_of(operation.to);
  } else {
    fill(activity.memset, CUPTI_ACTIVITY_KIND_MEMSET);
    activity.memset.bytes = box.WidthInBytes;
    activity.memset.memoryKind = kind_of(operation.to);
  }
  const std::lock_guard<std::mutex> lock(profiler().mutex);
  profiler().ended.push_back(activity);
}

}  // namespace

extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*handle*/, CUpti_CallbackFunc callback,
                           void* user) {
  if (profiler().callback != nullptr) return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  profiler().callback = callback;
  profiler().user = user;
  fake::listener().on_call = on_call;
  fake::listener().on_context_ending = on_context_ending;
  return CUPTI_SUCCESS;
}

/// This is how a profiler of the program's own takes CUPTI away.
CUptiResult cuptiFinalize() {
  fake::listener() = {};
  profiler().wants_resources = false;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain /*domain*/, std::uint32_t id,
                                 const char** name) {
  if (id >= profiler().names.size()) return CUPTI_ERROR_INVALID_PARAMETER;
  *name = profiler().names[id].c_str();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t /*enable*/, CUpti_SubscriberHandle /*handle*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) profiler().wants_resources = true;
  if (domain == CUPTI_CB_DOMAIN_DRIVER_API) profiler().enabled[profiler().names.at(id)] = id;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackState(std::uint32_t* enabled, CUpti_SubscriberHandle /*handle*/,
                                  CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/) {
  *enabled = profiler().wants_resources ? 1 : 0;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult /*result*/, const char** name) {
  *name = "an error of the fake CUPTI";
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* ns) {
  *ns = fake::now_ns();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
  profiler().request = request;
  profiler().complete = complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind /*kind*/) {
  fake::listener().on_work = on_work;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t /*flags*/) {
  std::vector<Activity> ended;
  {
    const std::lock_guard<std::mutex> lock(profiler().mutex);
    ended.swap(profiler().ended);
  }
  for (std::size_t first = 0, count = 0; first < ended.size(); first += count) {
    std::uint8_t* buffer = nullptr;
    std::size_t size = 0;
    profiler().request(&buffer, &size, &count);
    count = std::min(size / sizeof(Activity), ended.size() - first);
    std::memcpy(buffer, &ended[first], count * sizeof(Activity));
    profiler().complete(nullptr, 0, buffer, size, count * sizeof(Activity));
  }
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t filled,
                                       CUpti_Activity** record) {
  std::uint8_t* next =
      *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + sizeof(Activity);
  *record = reinterpret_cast<CUpti_Activity*>(next);
  return next < buffer + filled ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/,
                                              std::size_t* dropped) {
  *dropped = 0;
  return CUPTI_SUCCESS;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
