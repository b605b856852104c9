// What the test programs' kernels do, done on the CPU.

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "fake_cuda/engine.hpp"

namespace fake {
namespace {

template <class T>
T argument(const Arguments& arguments, std::size_t index) {
  T value;
  std::memcpy(&value, arguments.at(index).data(), arguments[index].size());
  return value;
}

void run_for(int us) {
  static const int times = std::getenv("FAKE_SLOW") != nullptr ? 10 : 1;
  std::this_thread::sleep_for(times * std::chrono::microseconds(us));
}

bool take_time(const Arguments& arguments) {
  run_for(argument<int>(arguments, 0));
  return true;
}

/// With FAKE_THOR set to "pinned" or "managed", a kernel faults on a protected page of that kind.
bool can_reach(void* data) {
  const char* heeded = std::getenv("FAKE_THOR");
  const Memory memory = memory_at(data);
  if (heeded == nullptr || memory == Memory::Device ||
      std::strcmp(heeded, memory == Memory::Managed ? "managed" : "pinned") != 0) {
    return true;
  }
  static const auto file = ::syscall(SYS_memfd_create, "reach", 0);
  return ::syscall(SYS_pwrite64, file, data, 1, 0) == 1;
}

bool scribble(const Arguments& arguments) {
  return argument<char*>(arguments, 0) != nullptr;
}

/// Writes `added` plus the input, if there is one, to every `step`th element.
bool add_to(int* output, const int* input, std::size_t count, int added, std::size_t step = 1) {
  run_for(2000);
  if (!can_reach(output)) return false;
  std::vector<int> values(count);
  if (input != nullptr) gpu_read(values.data(), input, count * sizeof(int));
  for (int *value = values.data(), *end = value + count; value != end; ++value) *value += added;
  if (step == 1) gpu_write(output, values.data(), count * sizeof(int));
  for (std::size_t i = 0; step > 1 && i < count; i += step)
    gpu_write(output + i, &values[i], sizeof(int));
  return true;
}

bool convert(const Arguments& given) {
  return add_to(argument<int*>(given, 0), argument<int*>(given, 1), argument<unsigned>(given, 2),
                argument<int>(given, 3));
}

bool convert_chunk(const Arguments& given) {
  const auto offset = argument<unsigned>(given, 2);
  return add_to(argument<int*>(given, 0) + offset, argument<int*>(given, 1) + offset,
                argument<unsigned>(given, 3), 1);
}

bool convert_slot(const Arguments& given) {
  const auto count = argument<unsigned>(given, 3);
  return add_to(argument<int*>(given, 0),
                argument<int*>(given, 1) + std::size_t{argument<unsigned>(given, 2)} * count, count,
                1);
}

bool convert_range(const Arguments& given) {
  int* first = argument<int*>(given, 0);
  return add_to(first, first, static_cast<std::size_t>(argument<int*>(given, 1) - first), 1);
}

bool convert_channel(const Arguments& given) {
  int* first = argument<int*>(given, 0) + argument<int>(given, 1);
  return add_to(first, first, argument<unsigned>(given, 2) - 1, 1, 2);
}

bool convert_job(const Arguments& given) {
  struct Job {
    unsigned count;
    const int* input;
    int* unused;
    int* output;
  };
  const auto job = argument<Job>(given, 0);
  return add_to(job.output, job.input, job.count, 1);
}

bool convert_at(const Arguments& given) {
  int offset = 0;
  gpu_read(&offset, argument<int*>(given, 1), sizeof offset);
  int* first = argument<int*>(given, 0) + offset;
  return add_to(first, first, argument<unsigned>(given, 2), 1);
}

bool count_atomically(const Arguments& given) {
  static std::mutex atomically;
  const std::lock_guard<std::mutex> lock(atomically);
  return add_to(argument<int*>(given, 0), argument<int*>(given, 0), argument<unsigned>(given, 1),
                1);
}

std::atomic<int> flag{0};

bool raise_flag(const Arguments& given) {
  flag = argument<int>(given, 0);
  return true;
}

bool await_flag(const Arguments& given) {
  for (int ms = 0; ms < 10000 && flag < argument<int>(given, 0); ++ms)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return true;
}

bool increment(const Arguments& arguments) {
  if (argument<int*>(arguments, 0) == nullptr) return true;
  if (!can_reach(argument<int*>(arguments, 0))) return false;
  int value = 0;
  gpu_read(&value, argument<int*>(arguments, 0), sizeof value);
  ++value;
  gpu_write(argument<int*>(arguments, 0), &value, sizeof value);
  return true;
}

}  // namespace

Kernel* kernel_named(const std::string& symbol) {
  const std::vector<Kernel> kernels = {{"network", {4}, take_time},
                                       {"bystander", {4}, take_time},
                                       {"late_loaded", {4}, take_time, true},
                                       {"scribbler", {8}, scribble},
                                       {"convert_chunk", {8, 8, 4, 4}, convert_chunk},
                                       {"convert_slot", {8, 8, 4, 4}, convert_slot},
                                       {"convert_range", {8, 8}, convert_range},
                                       {"convert_channel", {8, 4, 4}, convert_channel},
                                       {"convert_job", {32}, convert_job},
                                       {"convert_at", {8, 8, 4}, convert_at},
                                       {"count_atomically", {8, 4}, count_atomically},
                                       {"raise_flag", {4}, raise_flag},
                                       {"await_flag", {4}, await_flag},
                                       {"convert", {8, 8, 4, 4}, convert},
                                       {"increment", {8}, increment}};
  for (const Kernel& kernel : kernels) {
    if (symbol.find(kernel.name) != std::string::npos)
      return new Kernel{symbol, kernel.parameter_sizes, kernel.run, kernel.waits_to_load};
  }
  return nullptr;
}

}  // namespace fake
