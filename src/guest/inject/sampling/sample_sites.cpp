#include "guest/inject/sampling/sample_sites.hpp"

#include "guest/inject/call_sites.hpp"

namespace jx::inject {
namespace {

/// Past the first number a stack must be seen twice to get a site, and past the second none does.
/// So the calls' sites never run out.
constexpr std::size_t kSitesAtFirstSight = 4000;
constexpr std::size_t kMostSampleSites = 20000;

/// A call's site at the same place has more in it, so the two have different keys.
constexpr std::uint64_t kKeyOfSample = 0x73616d706c65;

bool is_never_users(const Module* module) {
  return module != nullptr &&
         (is_nvidias_library(module->path) || module->path.find("/libc.so") != std::string::npos ||
          module->range.contains(address_of(&kKeyOfSample)));
}

}  // namespace

SampleSites::SampleSites() : python_(python(), memory_), unwinder_(memory_) {}

template <class Make>
std::uint32_t SampleSites::site_with(std::uint64_t key, Make make) {
  if (const auto known = sites_.find(key); known != sites_.end()) return known->second;
  if (sites_.size() >= kMostSampleSites) return 0;
  if (auto seen = seen_once_[key % seen_once_.size()];
      sites_.size() >= kSitesAtFirstSight && !seen) {
    seen = true;
    return 0;
  }
  const auto with_no_line = [&] { return std::make_pair(make(), 0U); };
  return sites_[key] = recorder().site_with(hash_with(kKeyOfSample, key), with_no_line).site;
}

std::optional<std::uint32_t> SampleSites::of_python_thread(pid_t id) {
  const PythonThreads::Found found = python_.read(id);
  if (found == PythonThreads::Found::NoFrames) return std::nullopt;
  if (found == PythonThreads::Found::Torn) return 0;
  return site_with(python_.key(), [&] {
    Site site;
    site.python_frames = python_.frames();
    for (PythonFrame& frame : site.python_frames) frame.file = absolute_path(frame.file);
    return site;
  });
}

std::uint32_t SampleSites::of_sleep(const Registers& registers) {
  return of_native_stack(unwinder_.unwind(registers));
}

std::uint32_t SampleSites::of_tick(const Tick& tick) {
  return of_native_stack(
      unwinder_.unwind(tick.registers, {tick.stack.data(), tick.stack_bytes}, tick.stack_start));
}

std::uint32_t SampleSites::of_native_stack(std::vector<Address> stack) {
  if (stack.empty()) return 0;
  const Modules& modules = unwinder_.modules();
  // Each instruction deep inside the driver would otherwise use up a site.
  const auto users = std::find_if(stack.begin(), stack.end(), [&](Address address) {
    return !is_never_users(modules.around(address));
  });
  if (users != stack.begin()) stack.erase(stack.begin(), users - 1);
  StackKey key;
  for (const Address address : stack) key.add(hash_with(0, address));
  return site_with(key.value(), [&] {
    Site site;
    for (const Address address : stack) {
      if (const Module* module = modules.around(address))
        site.frames.push_back({module->path, address - module->base, ""});
    }
    return site;
  });
}

bool SampleSites::is_interpreters(Address futex) {
  if (interpreter_.empty()) {
    unwinder_.refresh();
    if (const Module* module = unwinder_.modules().around(python_.static_address()))
      interpreter_ = module->range;
  }
  return interpreter_.contains(futex);
}

}  // namespace jx::inject
