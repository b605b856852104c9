#include "guest/inject/check/kernels.hpp"

#include <cstring>
#include <set>

#include "guest/inject/check/checked_call.hpp"
#include "guest/inject/check/parameter_probe.hpp"
#include "guest/inject/recent_answers.hpp"
#include "guest/inject/recorder.hpp"
#include "guest/watch/cubin.hpp"

namespace jx::inject {
namespace {

struct Function {
  std::string name;
  const char* given_name = nullptr;  ///< Its text is not kept, and only its address is compared.
  std::uint32_t name_number = 0;
  const ParameterSizes* sizes = nullptr;  ///< Null if unknown.
};

struct Functions {
  std::mutex mutex;
  CubinIndex cubins;
  std::unordered_map<CUfunction, std::shared_ptr<const Function>> by_handle;
  std::set<ParameterSizes> all_sizes;  ///< None is ever dropped, since threads read them unlocked.
};

RecentAnswers<const ParameterSizes*> recent_sizes;

Functions& functions() {
  static auto* const instance = new Functions;
  return *instance;
}

/// A launch takes either a function or a library's kernel, and each has a query of its own.
std::optional<ParameterSizes> sizes_from_driver(CUfunction handle) {
  bool has_none = false;
  for (const Driver::SizeQuery query : {driver().function_parameter, driver().kernel_parameter}) {
    ParameterSizes sizes;
    std::size_t offset = 0;
    std::size_t size = 0;
    CUresult result = CUDA_SUCCESS;
    while ((result = query(handle, sizes.size(), &offset, &size)) == CUDA_SUCCESS) {
      sizes.push_back(static_cast<std::uint32_t>(size));
    }
    if (!sizes.empty()) return sizes;
    has_none = has_none || result == CUDA_ERROR_INVALID_VALUE;
  }
  return has_none ? std::make_optional<ParameterSizes>() : std::nullopt;
}

std::shared_ptr<const Function> function_of(CUfunction handle, const char* name) {
  std::unique_lock<std::mutex> lock(functions().mutex);
  std::shared_ptr<const Function> known = functions().by_handle[handle];
  // A module that is loaded later may yet give the sizes.
  const bool is_final = known && (known->sizes != nullptr || !way_in().sees_modules());
  if (is_final && (name == nullptr || name == known->given_name || known->name == name))
    return known;
  lock.unlock();
  Function function;
  function.name = name != nullptr ? name : known ? known->name : name_from_driver(handle);
  function.given_name = name;
  function.name_number = recorder().name_number(function.name.c_str());
  std::optional<ParameterSizes> sizes;
  if (!needs_modules() && handle != nullptr) sizes = sizes_from_driver(handle);
  if (needs_modules() && !way_in().sees_modules()) sizes = sizes_by_probe(handle);
  lock.lock();
  if (const ParameterSizes* described = functions().cubins.sizes_of(function.name))
    sizes = *described;
  if (sizes) function.sizes = &*functions().all_sizes.insert(*sizes).first;
  return functions().by_handle[handle] = std::make_shared<const Function>(std::move(function));
}

template <class Visit>
void visit_words(const void* bytes, std::size_t size, bool is_parameter, Visit visit) {
  constexpr Address kLowestAddress = 1U << 16U;
  for (std::size_t at = 0; bytes != nullptr && at + sizeof(Address) <= size;
       at += sizeof(Address)) {
    Address word = 0;
    std::memcpy(&word, static_cast<const char*>(bytes) + at, sizeof word);
    if (word >= kLowestAddress) visit(ParameterWord{word, is_parameter && size == sizeof word});
  }
}

/// Visits each word that may be an address. Returns false if the parameters cannot be read.
template <class Visit>
bool visit_parameters(const ParameterSizes* sizes, void** parameters, void** extra, Visit visit) {
  if (parameters != nullptr) {
    for (std::size_t i = 0; sizes != nullptr && i < sizes->size(); ++i)
      visit_words(parameters[i], (*sizes)[i], true, visit);
    return sizes != nullptr;
  }
  // The other way to pass parameters has keys and values that give one block and its size.
  constexpr Address kBlock = 1;  // CU_LAUNCH_PARAM_BUFFER_POINTER
  constexpr Address kSize = 2;   // CU_LAUNCH_PARAM_BUFFER_SIZE
  const void* block = nullptr;
  const std::size_t* size = nullptr;
  for (; extra != nullptr && *extra != nullptr; extra += 2) {
    if (address_of(extra[0]) == kBlock) block = extra[1];
    if (address_of(extra[0]) == kSize) size = static_cast<const std::size_t*>(extra[1]);
  }
  if (size != nullptr) visit_words(block, *size, false, visit);
  return true;
}

}  // namespace

bool needs_modules() {
  return !check_options().asks_for_sizes || driver().function_parameter == nullptr ||
         driver().kernel_parameter == nullptr;
}

void note_module(std::string_view cubin) {
  const std::lock_guard<std::mutex> lock(functions().mutex);
  functions().cubins.add(cubin);
}

void forget_functions() {
  const std::lock_guard<std::mutex> lock(functions().mutex);
  functions().by_handle.clear();
  recent_sizes.forget_all();
}

Operation kernel_operation(CUfunction function, const char* name, void** parameters, void** extra,
                           bool& is_read) {
  const std::uint64_t era = recent_sizes.era();
  const std::shared_ptr<const Function> known = function_of(function, name);
  recent_sizes.keep(address_of(function), era, known->sizes);
  Operation operation{Operation::Kind::Kernel, known->name_number};
  operation.words.reserve(48);
  is_read = visit_parameters(known->sizes, parameters, extra,
                             [&](ParameterWord word) { operation.words.push_back(word); });
  return operation;
}

bool may_be_given_host_memory(const Session& session, const Arguments& launch) {
  const auto sizes = recent_sizes.find(launch[arg::Subject]);
  bool is_near = false;
  const auto look_at = [&](ParameterWord word) {
    is_near = is_near || session.may_be_watched(AddressRange::of(word.value, 1));
  };
  return !sizes ||
         !visit_parameters(*sizes, launch.as<void**>(arg::Parameters),
                           launch.as<void**>(arg::Extra), look_at) ||
         is_near;
}

}  // namespace jx::inject
