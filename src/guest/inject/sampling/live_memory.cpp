#include "guest/inject/sampling/live_memory.hpp"

#include <sys/uio.h>

#include <cstring>

namespace jx::inject {

std::size_t copy_own_memory(Address from, void* to, std::size_t count) {
  // The kernel promises a partial copy only in whole pieces, so none crosses a page.
  constexpr Address kSmallestPage = 4096;
  std::array<iovec, 16> pieces = {};
  std::size_t used = 0;
  for (AddressRange rest = AddressRange::of(from, count); !rest.empty() && used < pieces.size();) {
    const std::size_t bytes = std::min(rest.size(), kSmallestPage - rest.begin % kSmallestPage);
    pieces[used++] = {pointer_to(rest.begin), bytes};
    rest.begin += bytes;
  }
  const iovec local{to, count};
  const ssize_t copied = ::process_vm_readv(::getpid(), &local, 1, pieces.data(), used, 0);
  return copied > 0 ? static_cast<std::size_t>(copied) : 0;
}

const LiveMemory::Block& LiveMemory::block_at(Address start) {
  Block& block = blocks_[start / kBlockBytes % blocks_.size()];
  if (block.start != start || block.era != era_) {
    block.start = start;
    block.era = era_;
    block.is_readable = copy_own_memory(start, block.bytes.data(), kBlockBytes) == kBlockBytes;
  }
  return block;
}

bool LiveMemory::read(Address from, void* to, std::size_t count) {
  for (std::size_t done = 0; done < count;) {
    const std::size_t offset = (from + done) % kBlockBytes;
    const Block& block = block_at(from + done - offset);
    if (!block.is_readable) return false;
    const std::size_t bytes = std::min(count - done, kBlockBytes - offset);
    std::memcpy(static_cast<char*>(to) + done, block.bytes.data() + offset, bytes);
    done += bytes;
  }
  return true;
}

std::string LiveMemory::bytes_at(Address address, std::size_t count) {
  std::string bytes(count, '\0');
  if (!read(address, bytes.data(), count)) bytes.clear();
  return bytes;
}

}  // namespace jx::inject
