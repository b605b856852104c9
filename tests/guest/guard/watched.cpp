#include "guest/guard/watched.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>

namespace jx {
namespace {

std::atomic<std::uint32_t> lines{0};
thread_local std::uint32_t line = 0;
thread_local bool is_helper = false;

class Collector : public ProcessServices {
 public:
  void publish(const std::vector<HazardSighting>& more,
               const std::vector<Count>& new_counts) override {
    for (const HazardSighting& sighting : more) sightings[sighting.number] = sighting;
    for (const Count& count : new_counts) counts[count.kind] = count.value;
  }

  std::uint32_t site_of(const CallStack& /*stack*/) override {
    // As much stack as finding a real line may take.
    std::array<volatile char, 100000> room;
    for (volatile char& byte : room) byte = 0;
    return line;
  }

  std::uint32_t name_number(const char* /*name*/) override { return 1; }
  bool passes_through_driver(const CallStack& /*stack*/) override { return false; }
  bool is_helper_thread() override { return is_helper; }
  bool callbacks_still_arrive() override { return true; }

  std::map<std::uint32_t, HazardSighting> sightings;
  std::map<Counted, std::uint64_t> counts;
  std::map<Counted, std::uint64_t> counts_before;
};

Collector& collector() {
  static auto* const instance = new Collector;
  return *instance;
}

}  // namespace

Watched::Watched() {
  if (Session::current() == nullptr)
    Session::start(true, collector(), TimeBudget(std::chrono::hours(1)));
  with_watcher([](Watcher& watcher) {
    for (const Id stream : {kStream, kOtherStream}) {
      watcher.order({CallKind::CreateStream, 0, kContext, stream, 0, call_flag::kNonBlocking});
    }
    watcher.log().publish();
    collector().sightings.clear();
    collector().counts_before = collector().counts;
  });
  next_line();
}

Watched::~Watched() {
  order(CallKind::SyncDevice, 0);
  with_watcher([](Watcher& watcher) {
    for (const Id id : watcher.space().all_where([](const Allocation&) { return true; }))
      watcher.free(id);
  });
}

Buffer Watched::map_pages(std::size_t pages) {
  const std::size_t bytes = pages * page_bytes();
  const auto file = static_cast<int>(::syscall(SYS_memfd_create, "buffer", 0));
  EXPECT_EQ(::ftruncate(file, static_cast<off_t>(bytes)), 0);
  const auto map = [&] {
    return static_cast<int*>(::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  };
  const Buffer buffer{map(), map(), bytes / sizeof(int)};
  ::close(file);
  return buffer;
}

void Watched::allocate(const Allocation& allocation) {
  with_watcher([&](Watcher& watcher) { watcher.allocate(allocation); });
}

Allocation Watched::allocation_of(const Buffer& buffer, std::size_t first, std::size_t ints,
                                  MemoryKind memory) {
  return {{buffer.address(first), buffer.address(first + ints)}, memory, ++lines, kContext};
}

Buffer Watched::pinned(std::size_t pages, MemoryKind memory) {
  const Buffer buffer = map_pages(pages);
  allocate(allocation_of(buffer, 0, buffer.ints, memory));
  return buffer;
}

std::uint32_t Watched::next_line() {
  return line = ++lines;
}

void Watched::become_helper_thread() {
  is_helper = true;
}

std::uint32_t Watched::enqueue(const Operation& operation, Id stream) {
  const Call origin{CallKind::Launch, ++lines, kContext, stream};
  with_watcher([&](Watcher& watcher) {
    watcher.enqueue(origin, {operation}, watcher.prepare({operation}));
  });
  return origin.site;
}

std::uint32_t Watched::download(const Buffer& to, std::size_t first, std::size_t ints, Id stream) {
  return enqueue({Operation::Kind::Copy, 0, {}, {}, {to.address(first), ints * sizeof(int)}},
                 stream);
}

std::uint32_t Watched::upload(const Buffer& from, std::size_t first, std::size_t ints) {
  return enqueue({Operation::Kind::Copy, 0, {}, {from.address(first), ints * sizeof(int)}, {}});
}

std::uint32_t Watched::launch(const Buffer& buffer, Id stream) {
  return enqueue({Operation::Kind::Kernel, 0, {{buffer.address(), false}}}, stream);
}

void Watched::attach(const Buffer& buffer, Attachment attachment) {
  Call call{CallKind::Attach, 1, kContext, kStream};
  call.attachment = attachment;
  with_watcher([&](Watcher& watcher) { watcher.attach(call, buffer.address()); });
}

void Watched::order(CallKind kind, Id stream, Id event) {
  with_watcher([&](Watcher& watcher) { watcher.order({kind, 0, kContext, stream, event}); });
}

std::vector<HazardSighting> Watched::sightings() {
  return with_watcher([](Watcher& watcher) {
    watcher.log().publish();
    std::vector<HazardSighting> all;
    for (const auto& numbered : collector().sightings) all.push_back(numbered.second);
    return all;
  });
}

Words Watched::found() {
  Words words;
  for (const HazardSighting& sighting : sightings()) {
    words.push_back((sighting.doubt == Doubt::None ? "certain " : "possible ") +
                    name_of(sighting.kind));
  }
  return words;
}

std::uint64_t Watched::counted(Counted kind) {
  sightings();
  return collector().counts[kind] - collector().counts_before[kind];
}

bool Watched::is_readable(Address address) {
  static const auto file = ::syscall(SYS_memfd_create, "probe", 0);
  return ::syscall(SYS_pwrite64, file, address, 1, 0) == 1;
}

}  // namespace jx
