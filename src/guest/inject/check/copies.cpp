#include "guest/inject/check/copies.hpp"

#include <cupti.h>

namespace jx::inject {
namespace {

CopyEnd on_host(const void* data, std::size_t bytes) {
  return {address_of(data), bytes, 1, 0, true};
}

CopyEnd on_device(CUdeviceptr data, std::size_t bytes) {
  return {data, bytes};
}

CopyEnd anywhere(CUdeviceptr data, std::size_t bytes) {
  unsigned type = 0;
  driver().pointer_attribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, data);
  return {data, bytes, 1, 0, type != CU_MEMORYTYPE_DEVICE};
}

Operation between(const CopyEnd& from, const CopyEnd& to) {
  return {Operation::Kind::Copy, 0, {}, from, to};
}

Operation filling(const CopyEnd& to) {
  Operation memset = between({}, to);
  memset.is_memset = true;
  return memset;
}

struct Side {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  std::size_t x;
  std::size_t y;
  std::size_t pitch;
};

CopyEnd rectangle(const Side& side, std::size_t width, std::size_t rows) {
  if (side.type == CU_MEMORYTYPE_ARRAY) return {};
  CopyEnd end = side.type == CU_MEMORYTYPE_HOST     ? on_host(side.host, width)
                : side.type == CU_MEMORYTYPE_DEVICE ? on_device(side.device, width)
                                                    : anywhere(side.device, width);
  end.address += side.y * side.pitch + side.x;
  end.rows = rows;
  end.pitch = side.pitch;
  return end;
}

template <class Copy>
Side source_of(const Copy& c) {
  return {c.srcMemoryType, c.srcHost, c.srcDevice, c.srcXInBytes, c.srcY, c.srcPitch};
}

template <class Copy>
Side target_of(const Copy& c) {
  return {c.dstMemoryType, c.dstHost, c.dstDevice, c.dstXInBytes, c.dstY, c.dstPitch};
}

Operation flat_copy(const CUDA_MEMCPY2D* copy) {
  if (copy == nullptr) return between({}, {});
  return between(rectangle(source_of(*copy), copy->WidthInBytes, copy->Height),
                 rectangle(target_of(*copy), copy->WidthInBytes, copy->Height));
}

Operation deep_copy(const CUDA_MEMCPY3D* copy) {
  return copy != nullptr ? copy_operation(*copy) : between({}, {});
}

}  // namespace

// Where a box leaves gaps between its slices, only the first is held.
Operation copy_operation(const CUDA_MEMCPY3D& copy) {
  bool is_partial = false;
  const auto box = [&](Side side, std::size_t z, std::size_t slice_rows) {
    const bool has_gaps = copy.Depth > 1 && slice_rows != copy.Height;
    is_partial = is_partial || (has_gaps && side.type != CU_MEMORYTYPE_ARRAY);
    side.y += z * slice_rows;
    return rectangle(side, copy.WidthInBytes, copy.Height * (has_gaps ? 1 : copy.Depth));
  };
  Operation operation = between(box(source_of(copy), copy.srcZ, copy.srcHeight),
                                box(target_of(copy), copy.dstZ, copy.dstHeight));
  operation.is_partial = is_partial;
  return operation;
}

Operation memset_operation(const CUDA_MEMSET_NODE_PARAMS& memset) {
  return filling({memset.dst, memset.width * memset.elementSize, memset.height, memset.pitch});
}

// An asynchronous form's parameters are its blocking form's, and then the stream.
#define JX_COPY(name, version, operation)                                      \
  for (const char* form : {#name #version, #name "Async" #version}) {          \
    readers[form] = [](const void* parameters) {                               \
      const auto& p = *static_cast<const name##version##_params*>(parameters); \
      return operation;                                                        \
    };                                                                         \
  }
#define JX_MEMSET(bits)                                                       \
  JX_COPY(cuMemsetD##bits, _v2, filling({p.dstDevice, p.N * (bits) / 8}))     \
  JX_COPY(cuMemsetD2D##bits, _v2,                                             \
          filling({p.dstDevice, p.Width * (bits) / 8, p.Height, p.dstPitch})) \
  readers["cuMemsetD" #bits "Async"] = readers["cuMemsetD" #bits "_v2"];      \
  readers["cuMemsetD2D" #bits "Async"] = readers["cuMemsetD2D" #bits "_v2"];

const std::map<std::string, CopyReader>& copy_readers() {
  static const auto* const table = [] {
    std::map<std::string, CopyReader> readers;
    JX_COPY(cuMemcpy, , between(anywhere(p.src, p.ByteCount), anywhere(p.dst, p.ByteCount)))
    JX_COPY(cuMemcpyHtoD, _v2,
            between(on_host(p.srcHost, p.ByteCount), on_device(p.dstDevice, p.ByteCount)))
    JX_COPY(cuMemcpyDtoH, _v2,
            between(on_device(p.srcDevice, p.ByteCount), on_host(p.dstHost, p.ByteCount)))
    JX_COPY(cuMemcpyDtoD, _v2,
            between(on_device(p.srcDevice, p.ByteCount), on_device(p.dstDevice, p.ByteCount)))
    JX_COPY(cuMemcpyPeer, ,
            between(on_device(p.srcDevice, p.ByteCount), on_device(p.dstDevice, p.ByteCount)))
    JX_COPY(cuMemcpyHtoA, _v2, between(on_host(p.srcHost, p.ByteCount), {}))
    JX_COPY(cuMemcpyAtoH, _v2, between({}, on_host(p.dstHost, p.ByteCount)))
    JX_COPY(cuMemcpyDtoA, _v2, between(on_device(p.srcDevice, p.ByteCount), {}))
    JX_COPY(cuMemcpyAtoD, _v2, between({}, on_device(p.dstDevice, p.ByteCount)))
    JX_COPY(cuMemcpy2D, _v2, flat_copy(p.pCopy))
    JX_COPY(cuMemcpy2DUnaligned, _v2, flat_copy(p.pCopy))
    JX_COPY(cuMemcpy3D, _v2, deep_copy(p.pCopy))
    JX_MEMSET(8)
    JX_MEMSET(16)
    JX_MEMSET(32)
    readers["cuMemcpyAtoA_v2"] = [](const void* /*parameters*/) { return between({}, {}); };
    return new std::map<std::string, CopyReader>(std::move(readers));
  }();
  return *table;
}

}  // namespace jx::inject
