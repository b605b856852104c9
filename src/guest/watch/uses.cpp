#include "guest/watch/uses.hpp"

namespace jx {
namespace {

constexpr std::size_t kLargestFlag = 8;

Access access_of(const Use& bytes) {
  return {0, bytes.hull.begin, bytes.hull.size(), bytes.writes, false, bytes.pitch, bytes.width};
}

bool stores_touch(const Use& kernel, const Use& bytes) {
  Access access = access_of(bytes);
  const Address pointer = kernel.pointer.address;
  if (access.pitch != 0 && access.offset < pointer) {
    // Offsets are from the pointer, so the rows before it are cut off.
    const Address skipped =
        (pointer - access.offset + access.pitch - 1) / access.pitch * access.pitch;
    const Address last_end = access.offset + skipped - access.pitch + access.width;
    if (last_end > pointer && kernel.stores->touch({0, 0, last_end - pointer})) return true;
    access.offset += skipped;
  }
  access.offset = std::max(access.offset, pointer);
  if (access.offset >= bytes.hull.end) return false;
  access.bytes = bytes.hull.end - access.offset;
  access.offset -= pointer;
  return kernel.stores->touch(access);
}

bool is_exact(const Use& kernel) {
  const KernelTraits& traits = kernel.pointer.kernel->traits();
  return traits.author != Author::Anyone && !traits.is_indexed;
}

bool stores_overlap(const Use& first, const Use& second) {
  const Address distance = second.pointer.address - first.pointer.address;
  return first.stores->overlap(*second.stores, distance) ||
         (is_exact(first) && is_exact(second) && second.stores->start_at_pointer &&
          first.stores->contain(distance));
}

bool writes_at(const Use& write, Address address) {
  if (write.kind == Use::Kind::Bytes) return access_of(write).touches(address, address + 1);
  return address >= write.pointer.address && write.stores->contain(address - write.pointer.address);
}

/// Whether any offset that stays in the allocation comes to written bytes. An allocator may have
/// rounded the size up, and random data leaves a longer end unchanged.
bool writes_all(const Use& write, AddressRange allocation) {
  AddressRange written = write.pitch == 0 ? write.hull : AddressRange{};
  std::size_t spare = allocation.size() / 64;
  if (write.kind == Use::Kind::Stores) {
    const Stores& stores = *write.stores;
    if (!stores.start_at_pointer) return false;
    const bool is_spread = stores.has_random_gaps && is_exact(write);
    if (is_spread) spare = allocation.size() / 8;
    written = AddressRange::of(write.pointer.address, (is_spread ? stores.hull : stores.solid).end);
  }
  return written.begin == allocation.begin && written.end + spare >= allocation.end;
}

Sharing sharing_by_pointer(const Use& write, const Pointer& pointer, AddressRange allocation,
                           const Footprints& footprints) {
  if (!writes_at(write, pointer.address)) return Sharing::None;
  if (!pointer.is_operand || pointer.may_be_end) return Sharing::Unknown;
  const bool may_be_base = pointer.may_be_base || footprints.uses_offsets(pointer.kernel);
  return may_be_base && !writes_all(write, allocation) ? Sharing::Unknown : Sharing::Bytes;
}

/// Whether it is a kernel that may use atomics or wait for a flag.
bool may_synchronise(const Use& use) {
  if (use.kind == Use::Kind::Bytes || !use.pointer.kernel->traits().may_synchronise) return false;
  const KernelCode* code = use.pointer.kernel->code;
  return code == nullptr || code->has_atomics || code->polls;
}

}  // namespace

Sharing sharing_of(const Use& write, const Use& other, AddressRange allocation,
                   const Footprints& footprints) {
  if (other.kind == Use::Kind::Pointer)
    return sharing_by_pointer(write, other.pointer, allocation, footprints);
  bool shares = false;
  if (write.kind == Use::Kind::Bytes && other.kind == Use::Kind::Bytes) {
    // The graph's own rules find a copy against a copy.
    shares = write.is_free || other.is_free;
  } else if (write.kind != other.kind) {
    shares =
        write.kind == Use::Kind::Stores ? stores_touch(write, other) : stores_touch(other, write);
  } else {
    shares = write.pointer.address <= other.pointer.address ? stores_overlap(write, other)
                                                            : stores_overlap(other, write);
  }
  return shares ? Sharing::Bytes : Sharing::None;
}

bool may_be_synchronisation(const Use& write, const Use& other) {
  const auto is_flag = [](const Use& use) {
    return use.writes && !use.is_free && use.hull.size() <= kLargestFlag;
  };
  return (may_synchronise(other) && is_flag(write)) || (may_synchronise(write) && is_flag(other)) ||
         (may_synchronise(write) && may_synchronise(other) && other.writes);
}

}  // namespace jx
