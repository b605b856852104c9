#include "guest/inject/check/snapshots.hpp"

namespace jx::inject {
namespace {

constexpr std::size_t kMostSnapshotBytes = std::size_t{16} << 20U;
constexpr std::size_t kFewestSnapshotBytes = std::size_t{1} << 20U;
constexpr std::size_t kOneInFree = 64;

CUresult copy_rows(const Window& window, const SampledRows& rows, CUdeviceptr to, CUstream stream) {
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  copy.srcDevice = window.on_device + rows.offset;
  copy.srcPitch = rows.pitch;
  copy.dstDevice = to;
  copy.dstPitch = copy.WidthInBytes = rows.width;
  copy.Height = rows.count;
  return driver().copy_rows(&copy, stream);
}

}  // namespace

std::unique_ptr<Snapshots> Snapshots::allocate() {
  const Driver& cuda = driver();
  std::size_t free = 0;
  std::size_t total = 0;
  if (cuda.memory_info(&free, &total) != CUDA_SUCCESS) return nullptr;
  const std::size_t bytes = std::min(kMostSnapshotBytes, free / kOneInFree);
  void* host = nullptr;
  CUdeviceptr staging = 0;
  if (bytes < kFewestSnapshotBytes ||
      cuda.allocate(&staging, kHeaderBytes + bytes / 8) != CUDA_SUCCESS ||
      cuda.allocate_pinned(&host, bytes, 0) != CUDA_SUCCESS) {
    return nullptr;
  }
  *static_cast<std::uint32_t*>(host) = 0;
  return std::unique_ptr<Snapshots>(
      new Snapshots(static_cast<std::uint8_t*>(host), bytes, staging));
}

// All goes by way of device memory, since a copy from one host buffer to another would block.
bool Snapshots::copy(const Observation& observation, CUstream stream, std::size_t offset) {
  const CUdeviceptr start = staging_ + kHeaderBytes;
  CUdeviceptr to = start;
  for (const Window& window : observation.windows) {
    for (const SampledRows& rows : window.rows) {
      if (copy_rows(window, rows, to, stream) != CUDA_SUCCESS) return false;
      to += rows.bytes();
    }
  }
  return driver().download(host_ + offset, start, to - start, stream) == CUDA_SUCCESS;
}

bool Snapshots::take_before(const Observation& observation, CUstream stream, Place& place) {
  place = {used_, observation.bytes(), ++taken_};
  used_ += 2 * place.bytes;
  return copy(observation, stream, place.offset);
}

bool Snapshots::take_after(const Observation& observation, CUstream stream, const Place& place) {
  const bool is_copied = copy(observation, stream, place.offset + place.bytes);
  return driver().fill_words(staging_, place.number, 1, stream) == CUDA_SUCCESS &&
         driver().download(host_, staging_, sizeof place.number, stream) == CUDA_SUCCESS &&
         is_copied;
}

bool Snapshots::have_arrived(const Place& place) const {
  return __atomic_load_n(reinterpret_cast<const std::uint32_t*>(host_), __ATOMIC_ACQUIRE) >=
         place.number;
}

}  // namespace jx::inject
