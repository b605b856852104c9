#include "guest/inject/proxy/kernel_names.hpp"

#include <mutex>
#include <set>
#include <unordered_map>

#include "core/model/recording.hpp"
#include "guest/inject/driver.hpp"
#include "guest/inject/launch_path.hpp"
#include "guest/inject/recent_answers.hpp"

namespace jx::inject {
namespace {

struct KernelNames {
  std::mutex mutex;
  std::unordered_map<Address, const char*> by_handle;
  std::set<std::string> texts;
};

RecentAnswers<const char*> recent_names;

KernelNames& kernel_names() {
  static auto* const instance = new KernelNames;
  return *instance;
}

const char* keep_name(Address handle, const char* name) {
  KernelNames& names = kernel_names();
  const std::lock_guard<std::mutex> lock(names.mutex);
  const bool has_room = names.texts.size() < kMostNamesOrSites || names.texts.count(name) != 0;
  return names.by_handle[handle] = has_room ? names.texts.emplace(name).first->c_str() : "";
}

JX_SELDOM const char* shared_name(Address handle) {
  KernelNames& names = kernel_names();
  {
    const std::lock_guard<std::mutex> lock(names.mutex);
    const auto found = names.by_handle.find(handle);
    if (found != names.by_handle.end()) return found->second;
  }
  return keep_name(handle, name_from_driver(static_cast<CUfunction>(pointer_to(handle))));
}

}  // namespace

const char* kernel_name(Address handle) {
  return recent_names.get(handle, [&] { return shared_name(handle); });
}

void follow_kernel_names(const DriverCall& form, const Arguments& given) {
  if (form.role == Role::UnloadsCode) return forget_kernel_names();
  if (driver().function_name != nullptr) return;
  keep_name(given.at(arg::Made), form.has(arg::Value) ? given.as<const char*>(arg::Value)
                                                      : kernel_name(given[arg::Subject]));
  recent_names.forget_all();
}

void forget_kernel_names() {
  // Where names cannot be asked for again they stay, until their handle is given out anew.
  if (driver().function_name == nullptr) return;
  const std::lock_guard<std::mutex> lock(kernel_names().mutex);
  kernel_names().by_handle.clear();
  recent_names.forget_all();
}

}  // namespace jx::inject
