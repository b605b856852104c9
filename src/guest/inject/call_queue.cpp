#include "guest/inject/call_queue.hpp"

#include <array>
#include <mutex>

#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

/// Enough for 160,000 calls a second between flushes. A program that makes more drains its own.
constexpr std::size_t kQueueLength = 32768;
constexpr std::size_t kNameSlots = 1024;

/// A name is known by its address. That could change hands if a module is unloaded, so each drain
/// forgets them all.
struct NameSlot {
  const char* address;
  std::uint32_t number;
};

struct Batch {
  std::size_t count;
  std::array<NameSlot, kNameSlots> names;
  std::array<ApiCall, kQueueLength> calls;
};

std::mutex filling_mutex;
std::mutex draining_mutex;  // taken first
Batch* filling = nullptr;
Batch* spare = nullptr;

}  // namespace

void queue_call(const ApiCall& call, const char* name) {
  std::unique_lock<std::mutex> lock(filling_mutex);
  while (filling == nullptr || filling->count == kQueueLength) {
    lock.unlock();
    drain_calls();
    lock.lock();
  }
  NameSlot& slot =
      filling->names[(reinterpret_cast<std::uintptr_t>(name) * 0x9e3779b97f4a7c15ULL >> 32U) %
                     kNameSlots];
  if (slot.address != name) slot = {name, recorder().name_number(name)};
  ApiCall& queued = filling->calls[filling->count++];
  __builtin_prefetch(&queued + 3, 1);  // the flushing thread had that memory last
  queued = call;
  queued.name = slot.number;
}

void drain_calls() {
  const std::lock_guard<std::mutex> draining(draining_mutex);
  if (spare == nullptr) spare = new Batch{};
  {
    const std::lock_guard<std::mutex> lock(filling_mutex);
    std::swap(filling, spare);
  }
  if (spare == nullptr) return;
  recorder().add_calls(spare->calls.data(), spare->count);
  spare->count = 0;
  spare->names = {};
}

}  // namespace jx::inject
