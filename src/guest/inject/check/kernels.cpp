#include "guest/inject/check/kernels.hpp"

#include <cstring>
#include <set>

#include "guest/inject/check/checked_call.hpp"
#include "guest/inject/check/observer.hpp"
#include "guest/inject/check/parameter_probe.hpp"
#include "guest/inject/recent_answers.hpp"
#include "guest/inject/recorder.hpp"
#include "guest/watch/parameters.hpp"

namespace jx::inject {
namespace {

struct Function {
  std::string name;
  const char* given_name = nullptr;  ///< Its text is not kept, and only its address is compared.
  Kernel* kernel = nullptr;
};

struct Functions {
  std::mutex mutex;
  CubinIndex cubins;
  std::unordered_map<CUfunction, std::shared_ptr<const Function>> by_handle;
  // Nothing is ever dropped from these two, since threads read them unlocked.
  std::set<ParameterSizes> all_sizes;
  std::map<std::tuple<CUfunction, std::string, const ParameterSizes*>, Kernel> kernels;
};

constexpr std::size_t kDimensions = 6;  // of a grid and a block

RecentAnswers<Kernel*> recent_kernels;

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

std::optional<ParameterSizes> sizes_from_cubins(const std::string& name) {
  const std::lock_guard<std::mutex> lock(functions().mutex);
  const ParameterSizes* described = functions().cubins.sizes_of(name);
  return described != nullptr ? std::make_optional(*described) : std::nullopt;
}

std::shared_ptr<const Function> function_of(CUfunction handle, const char* name) {
  std::unique_lock<std::mutex> lock(functions().mutex);
  std::shared_ptr<const Function> known = functions().by_handle[handle];
  // A module that is loaded later may yet give the sizes.
  const bool is_final = known && (known->kernel->sizes != nullptr || !way_in().sees_modules());
  const bool is_same =
      known && (name == nullptr || name == known->given_name || known->name == name);
  if (is_final && is_same) return known;
  lock.unlock();
  Function function;
  function.name = name != nullptr ? name : known ? known->name : name_from_driver(handle);
  function.given_name = name;
  const std::uint32_t number = recorder().name_number(function.name.c_str());
  std::optional<ParameterSizes> sizes = sizes_from_cubins(function.name);
  if (!needs_modules() && handle != nullptr) sizes = sizes_from_driver(handle);
  // A module that is loaded lazily comes inside its first launch, which is too late to observe it.
  if (needs_modules() && !sizes && !is_same) sizes = sizes_by_probe(handle);
  lock.lock();
  const ParameterSizes* kept = sizes ? &*functions().all_sizes.insert(*sizes).first : nullptr;
  const auto kernel = functions().kernels.try_emplace({handle, function.name, kept});
  function.kernel = &kernel.first->second;
  if (kernel.second) {
    function.kernel->symbol = function.name;
    function.kernel->sizes = kept;
    function.kernel->name = number;
  }
  return functions().by_handle[handle] = std::make_shared<const Function>(std::move(function));
}

/// Visits the bytes of each parameter. Returns false if they cannot be read.
template <class Visit>
bool visit_parameters(const ParameterSizes* sizes, void** parameters, void** extra, Visit visit) {
  if (parameters != nullptr) {
    for (std::size_t i = 0; sizes != nullptr && i < sizes->size(); ++i) {
      if (parameters[i] == nullptr) return false;
      visit(static_cast<const char*>(parameters[i]), (*sizes)[i]);
    }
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
  if (block != nullptr && size != nullptr) visit(static_cast<const char*>(block), *size);
  return true;
}

bool pack(const KernelNode& launch, Kernel& kernel, Operation& operation) {
  operation.name = kernel.name;
  operation.kernel = &kernel;
  PackedLaunch& packed = operation.packed;
  std::copy_n(launch.extents, kDimensions, packed.extents.begin());
  packed.is_block = launch.parameters == nullptr;
  packed.parameters.clear();
  return visit_parameters(
      kernel.sizes, launch.parameters, launch.extra,
      [&](const char* bytes, std::size_t size) { packed.parameters.append(bytes, size); });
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
  recent_kernels.forget_all();
}

KernelNode launch_given(const Arguments& given) {
  KernelNode launch{given.as<CUfunction>(arg::Subject),
                    {},
                    given.as<void**>(arg::Parameters),
                    given.as<void**>(arg::Extra)};
  // A CUlaunchConfig starts with the same numbers.
  const auto* config = given.as<const unsigned*>(arg::Config);
  for (std::size_t i = 0; i < kDimensions; ++i) {
    launch.extents[i] = config != nullptr
                            ? config[i]
                            : static_cast<unsigned>(given[static_cast<arg::Arg>(arg::GridX + i)]);
  }
  return launch;
}

Operation kernel_operation(const KernelNode& launch, const char* name, bool& is_read) {
  CUfunction function = launch.function != nullptr ? launch.function : launch.kernel;
  const std::uint64_t era = recent_kernels.era();
  const std::shared_ptr<const Function> known = function_of(function, name);
  recent_kernels.keep(address_of(function), era, known->kernel);
  Operation operation;
  is_read = pack(launch, *known->kernel, operation);
  operation.words.reserve(48);
  unpack(operation, operation);
  operation.packed = {};
  return operation;
}

bool pack_known_launch(const Arguments& given, Operation& operation) {
  const auto kernel = recent_kernels.find(given[arg::Subject]);
  operation.is_packed = true;
  return kernel && pack(launch_given(given), **kernel, operation);
}

bool launch_needs_preparing(const Session& session, const Arguments& given) {
  const auto kernel = recent_kernels.find(given[arg::Subject]);
  if (!kernel || is_worth_observing((*kernel)->quiet_launches.load(std::memory_order_relaxed)))
    return true;
  bool is_near = false;
  const auto look_at = [&](const char* bytes, std::size_t size) {
    for (std::size_t at = 0; at + sizeof(Address) <= size; at += sizeof(Address)) {
      Address word = 0;
      std::memcpy(&word, bytes + at, sizeof word);
      is_near = is_near || session.may_be_watched(AddressRange::of(word, 1));
    }
  };
  return !visit_parameters((*kernel)->sizes, given.as<void**>(arg::Parameters),
                           given.as<void**>(arg::Extra), look_at) ||
         is_near;
}

}  // namespace jx::inject
