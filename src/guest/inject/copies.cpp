#include "guest/inject/copies.hpp"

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

Operation copy_operation(const DriverCall& form, const Arguments& given) {
  if (const auto* copy = given.as<const CUDA_MEMCPY3D*>(arg::Copy3d)) return copy_operation(*copy);
  if (const auto* copy = given.as<const CUDA_MEMCPY2D*>(arg::Copy2d)) {
    return between(rectangle(source_of(*copy), copy->WidthInBytes, copy->Height),
                   rectangle(target_of(*copy), copy->WidthInBytes, copy->Height));
  }
  const std::size_t count = given[arg::Count];
  if (form.kind == CallKind::Memset) {
    const std::size_t element = form.has(arg::Fill32) ? 4 : form.has(arg::Fill16) ? 2 : 1;
    return filling({given[arg::ToDevice], count * element,
                    form.has(arg::Rows) ? given[arg::Rows] : 1, given[arg::Pitch]});
  }
  const auto end_of = [&](arg::Arg host, arg::Arg device, arg::Arg any) {
    if (form.has(host)) return on_host(given.as<const void*>(host), count);
    return form.has(any) ? anywhere(given[any], count) : on_device(given[device], count);
  };
  return between(end_of(arg::FromHost, arg::FromDevice, arg::FromAny),
                 end_of(arg::ToHost, arg::ToDevice, arg::ToAny));
}

}  // namespace jx::inject
