#include "core/analysis/remedies.hpp"

#include <map>

#include "base/text.hpp"

namespace jx {
namespace {

/// CUDA's own names also serve Python's thin bindings, such as PyCUDA and cuda-python.
struct Wordings {
  const char* cuda;
  const char* pytorch;
  const char* cupy;
};

const std::map<Remedy, Wordings>& wordings() {
  static const std::map<Remedy, Wordings> table = {
      {Remedy::TimeWithEvents,
       {"To time the GPU work itself, put cudaEventRecord before and after it and read "
        "cudaEventElapsedTime.",
        "To time the network itself, record a torch.cuda.Event(enable_timing=True) before and "
        "after it and read elapsed_time().",
        "To time the GPU work itself, record a cupy.cuda.Event() before and after it and read "
        "cupy.cuda.get_elapsed_time()."}},
      {Remedy::PinDownload,
       {"Allocate the destination once with cudaMallocHost. cudaMemcpyAsync then returns at once, "
        "so call cudaStreamSynchronize before you read it.",
        "Make the destination once with torch.empty(..., pin_memory=True) and use copy_(). With "
        "non_blocking=True, synchronise the stream before you read it.",
        "Make the destination once with cupyx.empty_pinned() and use get(out=...). With "
        "blocking=False, synchronise the stream before you read it."}},
      {Remedy::PinUpload,
       {"Allocate the source once with cudaMallocHost. cudaMemcpyAsync then reads it later, so "
        "wait "
        "for the copy before you write there again.",
        "Fill a tensor made once with pin_memory=True. With non_blocking=True, wait for the copy "
        "before you write there again.",
        "Fill an array made once with cupyx.empty_pinned() and use set(). Synchronise the stream "
        "before you write there again."}},
      {Remedy::ReadManaged,
       {"Have the kernel write cudaMallocManaged memory, and synchronise the whole device before "
        "the "
        "CPU touches it.",
        "Download less, such as a uint8 mask: PyTorch has no managed tensors.",
        "Allocate the result with cupy.cuda.malloc_managed, and synchronise the whole device "
        "before "
        "the CPU touches it."}},
      {Remedy::BatchCopies,
       {"Gather the values in one buffer and copy it once.",
        "Move the whole tensor once with .cpu() or .tolist(), and index it there.",
        "Move the whole array once with .get(), and index it there."}},
      {Remedy::AllocateOnce,
       {"Call cudaMalloc before the loop and cudaFree after it, and reuse the buffer.",
        "Leave freed memory with the caching allocator: do not call torch.cuda.empty_cache() or "
        "make new pinned tensors in the loop.",
        "Leave freed memory with the pool: do not call free_all_blocks() or turn the pool off."}},
      {Remedy::SyncOwnStream,
       {"Use cudaStreamSynchronize on a non-blocking stream of this thread's own, and on any other "
        "whose result it needs.",
        "Give this thread a torch.cuda.Stream() and call its synchronize(), not "
        "torch.cuda.synchronize().",
        "Give this thread a cupy.cuda.Stream(non_blocking=True) and call its synchronize()."}},
      {Remedy::BlockingWait,
       {"Call cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync) at the start, or wait on an event "
        "made with cudaEventBlockingSync.",
        "Before this line, record a torch.cuda.Event(blocking=True) and call its synchronize().",
        "Before this line, record a cupy.cuda.Event(block=True) and call its synchronize()."}},
      {Remedy::UseGraphs,
       {"Capture the frame once with cudaStreamBeginCapture and replay it with cudaGraphLaunch, or "
        "fuse the kernels.",
        "Replay the frame with torch.cuda.CUDAGraph, or fuse it with torch.compile.",
        "Capture the frame with Stream.begin_capture() and replay it, or fuse it with cupy.fuse."}},
      {Remedy::FindFault,
       {"Run with CUDA_LAUNCH_BLOCKING=1, or under compute-sanitizer, to get the error at its "
        "launch.",
        nullptr, nullptr}}};
  return table;
}

}  // namespace

std::string remedy_for(Remedy remedy, const LineTotals& line) {
  const Wordings& words = wordings().at(remedy);
  const char* own = !line.python                        ? nullptr
                    : line.library == "torch"           ? words.pytorch
                    : starts_with(line.library, "cupy") ? words.cupy
                                                        : nullptr;
  return own != nullptr ? own : words.cuda;
}

}  // namespace jx
