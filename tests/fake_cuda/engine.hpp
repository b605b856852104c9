#pragma once

#include <cuda.h>
#include <cupti.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// The fake GPU: each stream is a thread that runs its operations in order, in real time.

namespace fake {

enum class Memory { Pageable, Pinned, Managed, Device };

void* allocate(std::size_t bytes, Memory kind);
void register_memory(void* data, std::size_t bytes, Memory kind);
void forget_memory(void* data);
Memory memory_at(const void* address);

/// These two go round page protection, as a GPU does.
void gpu_read(void* to, const void* from, std::size_t bytes);
void gpu_write(void* to, const void* from, std::size_t bytes);

using Arguments = std::vector<std::string>;

/// What a kernel of the test programs does, found by a part of its name.
struct Kernel {
  std::string name;
  std::vector<std::size_t> parameter_sizes;
  bool (*run)(const Arguments& arguments);  ///< Returns false for a fault.
  bool waits_to_load = false;
};
Kernel* kernel_named(const std::string& symbol);

struct Operation {
  enum class Kind { Kernel, Copy, Memset, Untimed };

  Kind kind = Kind::Untimed;
  std::function<void()> run = [] {};  ///< A kernel has `kernel` instead.
  Kernel* kernel = nullptr;
  Arguments arguments = {};
  int threads = 0;
  CUDA_MEMCPY3D copy = {};  ///< A memset has its destination and width here.
  Memory from = Memory::Device;
  Memory to = Memory::Device;

  std::uint32_t correlation = 0;
  std::vector<std::shared_ptr<Operation>> after = {};
  bool has_ended = false;
  std::uint64_t ended_ns = 0;
};
using Marker = std::shared_ptr<Operation>;

struct Graph {
  std::deque<Operation> nodes;
  const Graph* original = nullptr;  ///< For an executable graph.
};

struct Stream {
  bool blocks = true;
  std::deque<Marker> queue;
  Marker last;
  Graph* capture = nullptr;
};

Stream* new_stream(bool blocks);

/// The stream behind a handle, for the form of the function that is being called.
Stream& stream_of(CUstream handle);

/// Blocks while the stream's queue is full. A stream that is being captured runs nothing.
Marker enqueue(CUstream stream, Operation operation);

Operation kernel_operation(CUfunction function, void** parameters, int threads);

std::vector<Marker> ends_of_stream(CUstream stream);
std::vector<Marker> ends_of_device();

/// Each returns the fault that has poisoned the context, if there is one.
CUresult wait_for(const std::vector<Marker>& markers);
CUresult query(const std::vector<Marker>& markers);

CUcontext the_context();

/// What the fake CUPTI listens to.
struct Listener {
  void (*on_call)(CUpti_CallbackData& data) = nullptr;
  void (*on_work)(const Operation& operation, std::uint64_t start_ns,
                  std::uint64_t end_ns) = nullptr;
  void (*on_context_ending)() = nullptr;
};
Listener& listener();

std::uint64_t now_ns();

/// Runs the body of a driver function between CUPTI's two callbacks.
CUresult traced(const char* function, const void* parameters,
                const std::function<CUresult()>& body);

}  // namespace fake

#define FAKE_UNPACK(...) __VA_ARGS__

/// Defines a driver function. CUPTI is given its arguments in the toolkit's own structure.
#define FAKE_FORM(name, suffix, parameters, arguments, ...)           \
  extern "C" CUresult name##suffix parameters {                       \
    const name##_params block{FAKE_UNPACK arguments};                 \
    return fake::traced(#name #suffix, &block, [&] { __VA_ARGS__; }); \
  }
#define FAKE(name, ...) FAKE_FORM(name, , __VA_ARGS__)

/// The same, with the form whose default stream is the thread's own.
#define FAKE_BOTH(name, suffix, ...) \
  FAKE_FORM(name, , __VA_ARGS__) FAKE_FORM(name, suffix, __VA_ARGS__)
