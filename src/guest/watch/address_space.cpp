#include "guest/watch/address_space.hpp"

namespace jx {

void AddressSpace::add(const Allocation& allocation) {
  for (const Address start : {allocation.id(), allocation.on_device}) {
    if (start == 0) continue;
    bounds_ = {std::min(bounds_.begin, start),
               std::max(bounds_.end, start + allocation.range.size())};
    if (allocation.memory == MemoryKind::Device) continue;
    lowest_given_ = std::min(lowest_given_, start);
    highest_given_ = std::max(highest_given_, start + allocation.range.size());
  }
  if (allocation.memory == MemoryKind::Array) {
    arrays_[allocation.id()] = allocation;
    return;
  }
  memory_[allocation.id()] = allocation;
  if (allocation.on_device != 0) by_device_address_[allocation.on_device] = allocation.id();
}

void AddressSpace::remove(Id buffer) {
  if (const Allocation* allocation = find(buffer)) by_device_address_.erase(allocation->on_device);
  if (arrays_.erase(buffer) == 0) memory_.erase(buffer);
}

const Allocation* AddressSpace::find(Id buffer) const {
  const auto array = arrays_.find(buffer);
  if (array != arrays_.end()) return &array->second;
  const auto found = memory_.find(buffer);
  return found == memory_.end() ? nullptr : &found->second;
}

const Allocation* AddressSpace::containing(Address address) const {
  const auto after = memory_.upper_bound(address);
  if (after == memory_.begin()) return nullptr;
  const Allocation& allocation = std::prev(after)->second;
  return allocation.range.contains(address) ? &allocation : nullptr;
}

bool AddressSpace::is_librarys_own(const Operation& operation) const {
  if (operation.kind != Operation::Kind::Copy || containing(operation.from.address) != nullptr)
    return false;
  const Allocation* buffer = containing(operation.to.address);
  return buffer != nullptr && buffer->is_librarys;
}

std::vector<const Allocation*> AddressSpace::host_visible_in(AddressRange range) const {
  std::vector<const Allocation*> found;
  auto entry = memory_.upper_bound(range.begin);
  if (entry != memory_.begin()) --entry;
  for (; entry != memory_.end() && entry->first < range.end; ++entry) {
    const Allocation& buffer = entry->second;
    if (buffer.is_host_visible() && !buffer.range.within(range).empty()) found.push_back(&buffer);
  }
  return found;
}

std::pair<const Allocation*, std::uint64_t> AddressSpace::locate(Address address) const {
  const auto array = arrays_.find(address);
  if (array != arrays_.end()) return {&array->second, 0};
  if (const Allocation* buffer = containing(address)) return {buffer, address - buffer->id()};
  const auto after = by_device_address_.upper_bound(address);
  if (after == by_device_address_.begin()) return {};
  const Allocation& buffer = memory_.at(std::prev(after)->second);
  const std::uint64_t offset = address - buffer.on_device;
  return {offset < buffer.range.size() ? &buffer : nullptr, offset};
}

Access AddressSpace::access_to(const CopyEnd& end, bool writes) const {
  const auto place = locate(end.address);
  if (place.first == nullptr) return {end.is_pageable ? kPageable : kUnknownOnDevice, 0, 0, writes};
  const Allocation& buffer = *place.first;
  if (buffer.memory == MemoryKind::Array) return {buffer.id(), 0, 0, writes, true};
  const std::uint64_t span =
      end.rows == 0 || end.width == 0 ? 0 : (end.rows - 1) * end.pitch + end.width;
  Access access{buffer.id(), place.second,
                std::min<std::uint64_t>(span, buffer.range.size() - place.second), writes};
  if (end.rows > 1 && end.pitch > end.width) {
    access.pitch = end.pitch;
    access.width = end.width;
  }
  return access;
}

std::vector<Access> AddressSpace::accesses_of(const Operation& operation) const {
  if (operation.kind == Operation::Kind::Copy) {
    return {access_to(operation.from, false), access_to(operation.to, true)};
  }
  std::vector<Access> accesses;
  for (const ParameterWord& word : operation.words) {
    const Allocation* buffer = given_by(word);
    if (buffer == nullptr) continue;
    const bool is_array = buffer->memory == MemoryKind::Array;
    const std::uint64_t header =
        std::min(locate(word.value).second, page_start(buffer->id()) + page_bytes() - buffer->id());
    const Access access{buffer->id(), header, is_array ? 0 : buffer->range.size() - header, true,
                        is_array};
    const auto is_to_it = [&](const Access& other) { return other.buffer == access.buffer; };
    const auto known = std::find_if(accesses.begin(), accesses.end(), is_to_it);
    if (known == accesses.end()) {
      accesses.push_back(access);
    } else if (access.offset < known->offset) {
      *known = access;
    }
  }
  return accesses;
}

const Allocation* AddressSpace::given_by(const ParameterWord& word) const {
  if (word.value < lowest_given_ || word.value > highest_given_) return nullptr;
  const Allocation* buffer = locate(word.value).first;
  return buffer != nullptr && buffer->memory != MemoryKind::Device ? buffer : nullptr;
}

std::pair<const Allocation*, std::uint64_t> AddressSpace::pointed_at(Address address) const {
  if (!bounds_.contains(address)) return {};
  const auto place = locate(address);
  const Allocation* buffer = place.first;
  if (buffer == nullptr || buffer->memory == MemoryKind::Array ||
      (buffer->is_reservation && mapped_from(address).empty())) {
    return {};
  }
  return place;
}

AddressRange AddressSpace::mapped_from(Address address) const {
  const auto after = mapped_.upper_bound(address);
  return {address, after == mapped_.begin() ? 0 : std::prev(after)->second};
}

AddressRange AddressSpace::comparable_from(const Allocation& buffer, Address address) const {
  const AddressRange rest{address, buffer.range.end};
  if (buffer.is_reservation) return rest.within(mapped_from(address));
  if (!buffer.is_host_visible() || buffer.pages == Allocation::Pages::Drivers) return rest;
  const AddressRange guarded = guarded_part(buffer);
  return guarded.contains(address) && !buffer.is_shared ? rest.within(guarded) : AddressRange{};
}

void AddressSpace::map(AddressRange range) {
  unmap(range);
  const auto next = mapped_.find(range.end);
  if (next != mapped_.end()) {
    range.end = next->second;
    mapped_.erase(next);
  }
  const auto after = mapped_.upper_bound(range.begin);
  const bool joins = after != mapped_.begin() && std::prev(after)->second == range.begin;
  (joins ? std::prev(after)->second : mapped_[range.begin]) = range.end;
}

void AddressSpace::unmap(AddressRange range) {
  const AddressRange rest = mapped_from(range.end);
  mapped_.erase(mapped_.lower_bound(range.begin), mapped_.lower_bound(range.end));
  const auto after = mapped_.upper_bound(range.begin);
  if (after != mapped_.begin())
    std::prev(after)->second = std::min(std::prev(after)->second, range.begin);
  if (!rest.empty()) mapped_[rest.begin] = rest.end;
}

bool AddressSpace::is_given_outright(const Operation& kernel, Id buffer) const {
  return std::any_of(kernel.words.begin(), kernel.words.end(), [&](const ParameterWord& word) {
    const Allocation* found = word.is_whole ? given_by(word) : nullptr;
    return found != nullptr && found->id() == buffer;
  });
}

AddressRange guarded_part(const Allocation& buffer) {
  if (!buffer.is_host_visible() || buffer.pages != Allocation::Pages::Ours) return {};
  // The heap shares the first and last pages of registered memory.
  return buffer.registered ? buffer.range.whole_pages() : buffer.range;
}

}  // namespace jx
