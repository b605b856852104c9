// Loops for the sampler to look at, on the fake driver: sampled NAME. A comment names each line
// that a test looks for.

#include <cuda.h>
#include <dlfcn.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <map>
#include <string>
#include <thread>

#include "base/read_clock.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;

CUfunction kernel = nullptr;
volatile unsigned sink = 0;

void run_kernel(int us) {
  void* arguments[] = {&us};
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  cuCtxSynchronize();
}

/// It goes by the thread's CPU clock, as ticks do, so that a busy machine changes no line's share.
__attribute__((noinline)) void compute(unsigned us) {
  const auto cpu_us = [] { return jx::read_clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1000; };
  for (const auto end = cpu_us() + us; cpu_us() < end;) {
    for (unsigned i = 0; i < 5000; ++i) sink = sink + i;
  }
}

/// The compiler realigns this frame, and finds its caller's through another register.
__attribute__((noinline)) void compute_aligned(unsigned us) {
  alignas(64) volatile char aligned[64] = {};
  auto* sized = static_cast<volatile char*>(alloca(sink % 8 + 1));
  compute(us);
  aligned[0] = sized[0] = aligned[1];
}

__attribute__((noinline)) void nap(useconds_t us) {
  volatile char large[20000];
  large[0] = 0;
  usleep(us);
  large[1] = large[0];
}

int lines() {
  for (int frame = 0; frame < 25; ++frame) {
    compute(13000);         // first
    nap(5000);              // nap
    compute_aligned(7000);  // second
    run_kernel(5000);       // kernel
  }
  return 0;
}

int stages() {
  std::mutex mutex;
  std::condition_variable changed;
  int decoded = 0;
  std::thread decoder([&] {
    for (int frame = 0; frame < 30; ++frame) {
      compute(12000);  // decode
      const std::lock_guard<std::mutex> lock(mutex);
      ++decoded;
      changed.notify_one();
    }
  });
  for (int frame = 0; frame < 30; ++frame) {
    std::unique_lock<std::mutex> lock(mutex);
    changed.wait(lock, [&] { return decoded > frame; });  // starved
    lock.unlock();
    run_kernel(100);
  }
  decoder.join();
  return 0;
}

/// Returns how many system calls were interrupted.
int short_sleeps() {
  int ends[2] = {};
  int failures = pipe(ends);
  ssize_t last_read = 0;
  std::thread echo([&] {
    for (char byte = 0; (last_read = read(ends[0], &byte, 1)) == 1;) compute(50);
  });
  const timespec moment{0, 1000};
  pollfd none{};
  for (const auto end = Clock::now() + microseconds(500000); Clock::now() < end;) {
    compute(100);
    failures += nanosleep(&moment, nullptr) != 0 ? 1 : 0;
    failures += ppoll(&none, 0, &moment, nullptr) != 0 ? 1 : 0;
    failures += write(ends[1], "", 1) != 1 ? 1 : 0;
  }
  close(ends[1]);
  echo.join();
  return failures + (last_read != 0 ? 1 : 0);
}

bool load_and_unload() {
  void* library = dlopen("libresolv.so.2", RTLD_NOW);
  return library != nullptr && dlclose(library) == 0;
}

int forks_and_unloads() {
  int failures = 0;
  for (const auto end = Clock::now() + microseconds(500000); Clock::now() < end;) {
    for (int i = 0; i < 10; ++i) failures += load_and_unload() ? 0 : 1;
    std::thread(compute, 100).join();
    if (fork() == 0) {
      alarm(20);
      _exit(load_and_unload() ? 0 : 1);
    }
    int status = 0;
    failures += wait(&status) < 0 || status != 0 ? 1 : 0;
  }
  return failures;
}

/// Returns how many signals reached the program's handler.
int own_signal() {
  static std::atomic<int> signals{0};
  compute(50000);
  std::signal(SIGURG, [](int) { ++signals; });
  compute(100000);
  signals = 0;
  compute(100000);
  return signals;
}

/// Touches fresh pages. A huge one takes about as long to clear as a managed page takes to migrate.
__attribute__((noinline)) void fault_in(volatile char* bytes, std::size_t count, int advice) {
  madvise(const_cast<char*>(bytes), count, advice);
  for (const auto end = std::clock() + CLOCKS_PER_SEC / 8; std::clock() < end;) {
    madvise(const_cast<char*>(bytes), count, MADV_DONTNEED);
    for (std::size_t i = 0; i < count; i += 4096) bytes[i] = 1;
  }
}

int faults() {
  constexpr std::size_t kBytes = 16U << 20U;
  CUdeviceptr managed = 0;
  cuMemAllocManaged(&managed, kBytes, CU_MEM_ATTACH_GLOBAL);
  auto* plain = static_cast<char*>(
      mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  fault_in(plain, kBytes, MADV_NOHUGEPAGE);  // small-pages
  fault_in(plain, kBytes, MADV_HUGEPAGE);    // huge-pages
  usleep(10000);
  auto* shared = reinterpret_cast<char*>(managed);  // NOLINT(performance-no-int-to-ptr)
  fault_in(shared, kBytes, MADV_HUGEPAGE);          // managed
  return 0;
}

int ranges() {
#ifdef NVTX_VERSION
  nvtxDomainHandle_t domain = nvtxDomainCreateA("camera");
  nvtxEventAttributes_t registered{};
  registered.version = NVTX_VERSION;
  registered.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  registered.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  registered.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxRangePushA("outer");
  nvtxRangePushW(L"caf\u00e9");
  nvtxDomainRangePushEx(domain, &registered);
  nvtxRangePop();
  usleep(5000);
  nvtxDomainRangePop(domain);
  std::thread(nvtxRangeEnd, nvtxRangeStartA("handed over")).join();
  nvtxRangePop();
  nvtxRangePop();
  for (int i = 0; i < 3000; ++i) nvtxRangeEnd(nvtxRangeStartA(std::to_string(i).c_str()));
#else
  std::puts("no NVTX");
#endif
  return 0;
}

}  // namespace

int main(int /*count*/, char** words) {
  const std::map<std::string, int (*)()> programs = {{"lines", lines},
                                                     {"stages", stages},
                                                     {"short-sleeps", short_sleeps},
                                                     {"forks", forks_and_unloads},
                                                     {"faults", faults},
                                                     {"own-signal", own_signal},
                                                     {"ranges", ranges}};
  cuInit(0);
  cuModuleGetFunction(&kernel, nullptr, "network");
  run_kernel(100);
  return programs.at(words[1])();
}
