#include "guest/inject/sampling/modules.hpp"

#include <link.h>
#include <pthread.h>

#include <mutex>

#include "guest/inject/call_sites.hpp"

namespace jx::inject {
namespace {

/// A fork waits for this. Its child would otherwise inherit the loader's lock, held for ever.
std::mutex listing_mutex;

struct Listing {
  unsigned long long changes;
  std::vector<Module> modules = {};
};

Module module_of(const dl_phdr_info& info) {
  Module module{info.dlpi_name, info.dlpi_addr, {~Address{0}, 0}};
  for (int i = 0; i < info.dlpi_phnum; ++i) {
    const auto& segment = info.dlpi_phdr[i];
    const Address start = info.dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) module.unwind_index = start;
    if (segment.p_type != PT_LOAD) continue;
    module.range = {std::min(module.range.begin, start),
                    std::max(module.range.end, start + segment.p_memsz)};
  }
  return module;
}

int add_module(dl_phdr_info* info, std::size_t /*size*/, void* so_far) {
  Listing& listing = *static_cast<Listing*>(so_far);
  const unsigned long long changes = info->dlpi_adds + info->dlpi_subs;
  if (listing.modules.empty() && std::exchange(listing.changes, changes) == changes) return 1;
  listing.modules.push_back(module_of(*info));
  return 0;
}

}  // namespace

Modules::Modules() {
  const auto unlock = [] { listing_mutex.unlock(); };
  ::pthread_atfork([] { listing_mutex.lock(); }, unlock, unlock);
}

bool Modules::refresh() {
  Listing listing{changes_};
  {
    const std::lock_guard<std::mutex> lock(listing_mutex);
    ::dl_iterate_phdr(add_module, &listing);
  }
  if (listing.modules.empty()) return false;
  changes_ = listing.changes;
  modules_ = std::move(listing.modules);
  for (Module& module : modules_) module.path = module_path(module.path);
  std::sort(modules_.begin(), modules_.end(), [](const Module& one, const Module& other) {
    return one.range.begin < other.range.begin;
  });
  return true;
}

const Module* Modules::around(Address address) const {
  const auto next =
      std::partition_point(modules_.begin(), modules_.end(),
                           [&](const Module& module) { return module.range.begin <= address; });
  return next != modules_.begin() && next[-1].range.contains(address) ? &next[-1] : nullptr;
}

}  // namespace jx::inject
