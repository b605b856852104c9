#include "fake_cuda/engine.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <map>
#include <thread>

#include "fake_cuda/tegra.hpp"

namespace fake {
namespace {

constexpr std::size_t kQueueLength = 1024;

struct Gpu {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Stream*> streams;
  std::map<const char*, std::pair<std::size_t, Memory>> memory;
  CUresult fault = CUDA_SUCCESS;
};

Gpu& gpu() {
  static auto* const instance = new Gpu;
  return *instance;
}

Stream& legacy_stream() {
  static Stream* const stream = new_stream(true);
  return *stream;
}

thread_local CUpti_CallbackData* current_call = nullptr;

bool have_ended(const std::vector<Marker>& markers) {
  return std::all_of(markers.begin(), markers.end(),
                     [](const Marker& marker) { return !marker || marker->has_ended; });
}

/// The legacy stream and the blocking ones wait for each other.
std::vector<Marker> ahead_of(const Stream& stream, const Stream& legacy, bool to_enqueue) {
  std::vector<Marker> markers = {stream.last};
  if (stream.blocks && to_enqueue) markers.push_back(legacy.last);
  for (const Stream* other : gpu().streams) {
    if (&stream == &legacy && other->blocks) markers.push_back(other->last);
  }
  return markers;
}

void run_stream(Stream& stream) {
  std::unique_lock<std::mutex> lock(gpu().mutex);
  for (;;) {
    gpu().changed.wait(lock,
                       [&] { return !stream.queue.empty() && have_ended(stream.queue[0]->after); });
    Operation& operation = *stream.queue[0];
    bool works = gpu().fault == CUDA_SUCCESS;
    lock.unlock();
    const std::uint64_t start_ns = now_ns();
    if (works && operation.kernel != nullptr) works = operation.kernel->run(operation.arguments);
    if (works) operation.run();
    if (works && listener().on_work != nullptr) listener().on_work(operation, start_ns, now_ns());
    lock.lock();
    if (!works) gpu().fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    operation.has_ended = true;
    operation.ended_ns = now_ns();
    operation.after.clear();
    stream.queue.pop_front();
    gpu().changed.notify_all();
  }
}

void transfer(long call, const void* open, const void* guarded, std::size_t bytes) {
  static const int memory = ::open("/proc/self/mem", O_RDWR | O_CLOEXEC);
  if (::syscall(call, memory, open, bytes, guarded) != static_cast<long>(bytes)) std::abort();
}

}  // namespace

void* allocate(std::size_t bytes, Memory kind) {
  void* data = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  register_memory(data, bytes, kind);
  return data;
}

void register_memory(void* data, std::size_t bytes, Memory kind) {
  const std::lock_guard<std::mutex> lock(gpu().mutex);
  gpu().memory[static_cast<char*>(data)] = {bytes, kind};
}

void forget_memory(void* data) {
  const std::lock_guard<std::mutex> lock(gpu().mutex);
  gpu().memory.erase(static_cast<char*>(data));
}

Memory memory_at(const void* address) {
  const std::lock_guard<std::mutex> lock(gpu().mutex);
  auto after = gpu().memory.upper_bound(static_cast<const char*>(address));
  if (after == gpu().memory.begin()) return Memory::Pageable;
  --after;
  return address < after->first + after->second.first ? after->second.second : Memory::Pageable;
}

void gpu_read(void* to, const void* from, std::size_t bytes) {
  transfer(SYS_pread64, to, from, bytes);
}

void gpu_write(void* to, const void* from, std::size_t bytes) {
  transfer(SYS_pwrite64, from, to, bytes);
}

Stream* new_stream(bool blocks) {
  auto* stream = new Stream;
  stream->blocks = blocks;
  std::thread([stream] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    run_stream(*stream);
  }).detach();
  const std::lock_guard<std::mutex> lock(gpu().mutex);
  gpu().streams.push_back(stream);
  return stream;
}

Stream& stream_of(CUstream handle) {
  const bool per_thread = std::strstr(current_call->functionName, "_pt") != nullptr;
  if (handle == CU_STREAM_PER_THREAD || (handle == nullptr && per_thread)) {
    thread_local Stream* const own = new_stream(true);
    return *own;
  }
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return legacy_stream();
  return *reinterpret_cast<Stream*>(handle);
}

Marker enqueue(CUstream stream, Operation operation) {
  Stream& into = stream_of(stream);
  const Stream& legacy = legacy_stream();
  if (into.capture != nullptr) {
    into.capture->nodes.push_back(operation);
    return nullptr;
  }
  operation.correlation = current_call->correlationId;
  std::unique_lock<std::mutex> lock(gpu().mutex);
  gpu().changed.wait(lock, [&] { return into.queue.size() < kQueueLength; });
  for (const Marker& marker : ahead_of(into, legacy, true)) operation.after.push_back(marker);
  into.queue.push_back(into.last = std::make_shared<Operation>(std::move(operation)));
  tegra::note_enqueued(into, into.last);
  gpu().changed.notify_all();
  return into.last;
}

Operation kernel_operation(CUfunction function, void** parameters, int threads) {
  Operation operation{Operation::Kind::Kernel};
  operation.kernel = reinterpret_cast<Kernel*>(function);
  operation.threads = threads;
  for (const std::size_t size : operation.kernel->parameter_sizes)
    operation.arguments.emplace_back(static_cast<const char*>(*parameters++), size);
  return operation;
}

std::vector<Marker> ends_of_stream(CUstream stream) {
  const Stream& own = stream_of(stream);
  const Stream& legacy = legacy_stream();
  const std::lock_guard<std::mutex> lock(gpu().mutex);
  return ahead_of(own, legacy, false);
}

std::vector<Marker> ends_of_device() {
  const std::lock_guard<std::mutex> lock(gpu().mutex);
  std::vector<Marker> markers;
  for (const Stream* stream : gpu().streams) markers.push_back(stream->last);
  return markers;
}

CUresult wait_for(const std::vector<Marker>& markers) {
  std::unique_lock<std::mutex> lock(gpu().mutex);
  gpu().changed.wait(lock, [&] { return have_ended(markers); });
  tegra::note_seen_to_end(markers);
  return gpu().fault;
}

CUresult query(const std::vector<Marker>& markers) {
  if (!markers.empty()) std::this_thread::yield();
  const std::lock_guard<std::mutex> lock(gpu().mutex);
  if (!have_ended(markers)) return CUDA_ERROR_NOT_READY;
  tegra::note_seen_to_end(markers);
  return gpu().fault;
}

CUcontext the_context() {
  return reinterpret_cast<CUcontext>(&gpu());
}

Listener& listener() {
  static Listener instance;
  return instance;
}

std::uint64_t now_ns() {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(now.count());
}

CUresult traced(const char* function, const void* parameters,
                const std::function<CUresult()>& body) {
  static std::atomic<std::uint32_t> calls{0};
  std::uint64_t memo = 0;
  CUresult result = CUDA_SUCCESS;
  CUpti_CallbackData data{CUPTI_API_ENTER, function, parameters, &result, nullptr,
                          the_context(),   1,        &memo,      ++calls};
  if (std::strncmp(function, "cuLaunchKernel", 14) == 0)
    data.symbolName = (*static_cast<Kernel* const*>(parameters))->name.c_str();
  const auto on_call = listener().on_call;
  if (on_call != nullptr) on_call(data);
  current_call = &data;
  result = body();
  data.callbackSite = CUPTI_API_EXIT;
  if (on_call != nullptr) on_call(data);
  return result;
}

}  // namespace fake
