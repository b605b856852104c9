#include "gpu/script_plane.hpp"

#include "gpu/kernels/paint.hpp"

namespace jx {
namespace {

Buffer array_memory(Size2d size, int channels) {
  const cudaChannelFormatDesc format =
      cudaCreateChannelDesc(8, channels == 2 ? 8 : 0, 0, 0, cudaChannelFormatKindUnsigned);
  cudaArray_t array = nullptr;
  JX_CUDA(cudaMallocArray(&array, &format, static_cast<std::size_t>(size.width / channels),
                          static_cast<std::size_t>(size.height), cudaArraySurfaceLoadStore));
  return {array, size.area(), [](void* freed, std::size_t /*bytes*/) {
            cudaFreeArray(static_cast<cudaArray_t>(freed));
          }};
}

Buffer pitched_memory(Size2d size, std::size_t& pitch) {
  void* data = nullptr;
  JX_CUDA(cudaMallocPitch(&data, &pitch, static_cast<std::size_t>(size.width),
                          static_cast<std::size_t>(size.height)));
  return {data, size.area(), [](void* freed, std::size_t /*bytes*/) { cudaFree(freed); }};
}

}  // namespace

Rows PlaneView::rows(int first, int count, bool flat) const {
  if (!flat) return {address, surface, static_cast<int>(pitch), channels, size.width, first, count};
  // In an EGL frame pPitch and pArray are one union, so this is what pPitch[0] holds.
  auto* base = array != nullptr ? reinterpret_cast<std::uint8_t*>(array) : address;
  return {base, 0, size.width, 1, size.width, first, count};
}

Surface::Surface(cudaArray_t array) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  JX_CUDA(cudaCreateSurfaceObject(&handle_, &resource));
}

PlaneMemory::PlaneMemory(const Plane& plane, std::uint8_t* pageable) {
  const std::size_t bytes = plane.size.area();
  view_.size = plane.size;
  view_.pitch = static_cast<std::size_t>(plane.size.width);
  view_.channels = plane.number + 1;
  switch (plane.buffer->memory) {
    case MemoryKind::Pageable:
      view_.address = pageable;
      return;
    case MemoryKind::Array:
      memory_ = array_memory(plane.size, view_.channels);
      view_.array = static_cast<cudaArray_t>(memory_.data());
      view_.surface = surface_.emplace(view_.array).get();
      return;
    case MemoryKind::Device:
      memory_ = device_memory(bytes);
      break;
    case MemoryKind::Pinned:
      memory_ = pinned_memory(bytes);
      break;
    case MemoryKind::Mapped:
      memory_ = pinned_memory(bytes, cudaHostAllocMapped);
      break;
    case MemoryKind::Managed:
      memory_ = managed_memory(bytes);
      break;
    case MemoryKind::Pitched:
      memory_ = pitched_memory(plane.size, view_.pitch);
      break;
  }
  view_.address = memory_.as<std::uint8_t>();
}

void paint_plane(const PlaneView& plane, std::uint8_t stamp, cudaStream_t stream) {
  PaintJob job{};
  job.output = plane.rows(0, plane.size.height, false);
  job.stamp = stamp;
  JX_CUDA(launch_paint(job, stream));
}

void copy_rows(const PlaneView& from, int from_row, const PlaneView& to, int to_row, int count,
               bool flat, std::optional<cudaStream_t> stream) {
  const auto width = static_cast<std::size_t>(from.size.width);
  const auto height = static_cast<std::size_t>(count);
  const auto from_y = static_cast<std::size_t>(from_row);
  const auto to_y = static_cast<std::size_t>(to_row);
  const std::size_t from_pitch = flat ? width : from.pitch;
  const std::size_t to_pitch = flat ? width : to.pitch;
  const std::uint8_t* source = from.array != nullptr ? nullptr : from.address + from_y * from_pitch;
  std::uint8_t* target = to.array != nullptr ? nullptr : to.address + to_y * to_pitch;
  const auto copy = [&](const char* name, auto blocking, auto async, auto... arguments) {
    check_cuda(stream ? async(arguments..., cudaMemcpyDefault, *stream)
                      : blocking(arguments..., cudaMemcpyDefault),
               name);
  };
  if (from.array != nullptr) {
    copy("cudaMemcpy2DFromArray", cudaMemcpy2DFromArray, cudaMemcpy2DFromArrayAsync, target,
         to_pitch, from.array, std::size_t{0}, from_y, width, height);
  } else if (to.array != nullptr) {
    copy("cudaMemcpy2DToArray", cudaMemcpy2DToArray, cudaMemcpy2DToArrayAsync, to.array,
         std::size_t{0}, to_y, source, from_pitch, width, height);
  } else if (from_pitch != width || to_pitch != width) {
    copy("cudaMemcpy2D", cudaMemcpy2D, cudaMemcpy2DAsync, target, to_pitch, source, from_pitch,
         width, height);
  } else {
    copy("cudaMemcpy", cudaMemcpy, cudaMemcpyAsync, target, source, width * height);
  }
}

}  // namespace jx
