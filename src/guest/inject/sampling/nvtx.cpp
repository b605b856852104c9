// NVTX's interface for tools. Each copy of NVTX in a program loads the library that
// NVTX_INJECTION64_PATH names, and lets it fill in tables of functions. The numbers and layouts
// are those of nvtx3/nvtxDetail/nvtxTypes.h, which are fixed, so the build needs no NVTX.

#include <cstdlib>
#include <initializer_list>
#include <string>

#include "base/utf8.hpp"
#include "core/model/injection.hpp"
#include "guest/inject/sampling/ranges.hpp"

namespace jx::inject {
namespace {

using NvtxFunction = void (*)();

struct NvtxCallbacks {
  std::size_t size;
  int (*get_table)(int module, NvtxFunction*** table, unsigned* size);
};

struct NvtxAttributes {
  enum MessageType : std::int32_t { Ascii = 1, Wide, Registered };

  std::uint16_t version;
  std::uint16_t size;
  std::uint32_t category_colour_and_payload[7];
  MessageType message_type;
  const void* message;
};
static_assert(sizeof(NvtxAttributes) == 48);

/// A push or a pop returns this when no tool is there, and a program must not see a difference.
constexpr int kDepthIsNotTracked = -2;

std::string_view nvtx_text(const char* text) {
  return text != nullptr ? text : "";
}

std::string nvtx_text(const wchar_t* text) {
  std::string utf8;
  for (; text != nullptr && *text != 0; ++text)
    append_utf8(utf8, static_cast<std::uint32_t>(*text));
  return utf8;
}

/// The handle of a registered string is our copy of its text.
std::string nvtx_text(const NvtxAttributes* given) {
  if (given == nullptr || given->size < sizeof *given) return {};
  if (given->message_type == NvtxAttributes::Wide)
    return nvtx_text(static_cast<const wchar_t*>(given->message));
  const bool is_text = given->message_type == NvtxAttributes::Ascii ||
                       given->message_type == NvtxAttributes::Registered;
  return std::string(nvtx_text(is_text ? static_cast<const char*>(given->message) : nullptr));
}

template <class Name>
int nvtx_push_in(const void* domain, const Name* name) {
  push_range(domain, nvtx_text(name));
  return kDepthIsNotTracked;
}

template <class Name>
int nvtx_push(const Name* name) {
  return nvtx_push_in(nullptr, name);
}

int nvtx_pop_in(const void* domain) {
  pop_range(domain);
  return kDepthIsNotTracked;
}

int nvtx_pop() {
  return nvtx_pop_in(nullptr);
}

template <class Name>
std::uint64_t nvtx_start(const Name* name) {
  return start_range(nvtx_text(name));
}

std::uint64_t nvtx_start_in(const void* /*domain*/, const NvtxAttributes* name) {
  return nvtx_start(name);
}

void nvtx_end_in(const void* /*domain*/, std::uint64_t id) {
  end_range(id);
}

template <class Name>
const void* nvtx_create_domain(const Name* name) {
  return lasting_copy(nvtx_text(name));
}

template <class Name>
const void* nvtx_register(const void* /*domain*/, const Name* text) {
  return lasting_copy(nvtx_text(text));
}

struct NvtxEntry {
  template <class Function>
  NvtxEntry(unsigned place, Function* ours)
      : id(place), function(reinterpret_cast<NvtxFunction>(ours)) {}

  unsigned id;
  NvtxFunction function;
};

void fill_nvtx_table(const NvtxCallbacks& callbacks, int module,
                     std::initializer_list<NvtxEntry> entries) {
  NvtxFunction** table = nullptr;
  unsigned size = 0;
  if (callbacks.get_table(module, &table, &size) == 0 || table == nullptr) return;
  for (const NvtxEntry& entry : entries) {
    if (entry.id < size && table[entry.id] != nullptr) *table[entry.id] = entry.function;
  }
}

}  // namespace

/// NVTX calls this on the thread that first uses it. After a 0, all its functions do nothing.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(
    const void* (*get_export_table)(std::uint32_t id)) {
  constexpr std::uint32_t kCallbacks = 1;
  constexpr int kCore = 1;
  constexpr int kDomains = 5;
  const auto* callbacks = static_cast<const NvtxCallbacks*>(get_export_table(kCallbacks));
  if (callbacks == nullptr || std::getenv(injection::kFolderVariable) == nullptr ||
      std::getenv(injection::kCheckVariable) != nullptr) {
    return 0;
  }
  fill_nvtx_table(*callbacks, kCore,
                  {{4, &nvtx_start<NvtxAttributes>},
                   {5, &nvtx_start<char>},
                   {6, &nvtx_start<wchar_t>},
                   {7, &end_range},
                   {8, &nvtx_push<NvtxAttributes>},
                   {9, &nvtx_push<char>},
                   {10, &nvtx_push<wchar_t>},
                   {11, &nvtx_pop}});
  fill_nvtx_table(*callbacks, kDomains,
                  {{2, &nvtx_start_in},
                   {3, &nvtx_end_in},
                   {4, &nvtx_push_in<NvtxAttributes>},
                   {5, &nvtx_pop_in},
                   {10, &nvtx_register<char>},
                   {11, &nvtx_register<wchar_t>},
                   {12, &nvtx_create_domain<char>},
                   {13, &nvtx_create_domain<wchar_t>}});
  return 1;
}

}  // namespace jx::inject
