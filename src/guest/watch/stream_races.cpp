#include "guest/watch/stream_races.hpp"

#include "guest/watch/operands.hpp"
#include "guest/watch/parameters.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostKept = 4096;
constexpr std::size_t kMostUses = 1024;
constexpr std::size_t kMostFreed = 64;
constexpr std::uint64_t kNow = ~std::uint64_t{0};

template <class Holds>
void erase_where(std::vector<Use>& uses, Holds holds) {
  uses.erase(std::remove_if(uses.begin(), uses.end(), holds), uses.end());
}

/// Whether a kernel has an allocation's start, and its stream has just filled a later part. Its one
/// number is then as likely the offset of that part as a count.
bool follows_write_elsewhere(const Use& use, const std::vector<Use>& writes,
                             const Allocation& buffer) {
  return use.kind == Use::Kind::Pointer && use.hull.begin == buffer.id() && !writes.empty() &&
         writes.back().serial != use.serial && writes.back().hull.begin != buffer.id() &&
         use.pointer.kernel->traits().author == Author::Anyone;
}

}  // namespace

bool StreamRaces::has_work_beside(Id stream) const {
  return std::any_of(latest_.positions().begin(), latest_.positions().end(), [&](Position last) {
    return last.stream != stream && !order_.precedes_last(last, stream);
  });
}

std::vector<Position> StreamRaces::work_beside(Id stream, const Frontier& before) const {
  std::vector<Position> beside;
  for (const Position last : latest_.positions()) {
    if (last.stream != stream && !before.covers(last) && !order_.has_ended(last))
      beside.push_back(last);
  }
  return beside;
}

std::optional<Position> StreamRaces::unawaited_end_of(Id stream) const {
  const Position last{stream, latest_.reach(stream)};
  return order_.has_ended(last) ? std::nullopt : std::make_optional(last);
}

bool StreamRaces::wants(const Operations& operations, bool is_graph, Id stream) const {
  return footprints_.wants(launch_of(operations, is_graph, space_, kNow), stream);
}

std::shared_ptr<Observation> StreamRaces::plan(const Operations& operations, bool is_graph,
                                               Id stream, std::size_t room) {
  auto planned =
      footprints_.plan(launch_of(operations, is_graph, space_, kNow), stream, space_, room);
  if (planned) observations_.push_back(planned);
  return planned;
}

void StreamRaces::learn(Observation& observation, const std::uint8_t* before,
                        const std::uint8_t* after) {
  footprints_.learn(observation, before, after);
  const auto is_it = [&](const auto& some) { return some.get() == &observation; };
  observations_.erase(std::remove_if(observations_.begin(), observations_.end(), is_it),
                      observations_.end());
}

void StreamRaces::spoil_all() {
  for (const auto& observation : std::exchange(observations_, {})) observation->is_spoiled = true;
}

void StreamRaces::note_host_write(Id buffer) {
  for (const auto& observation : observations_) {
    const bool has_ended =
        observation->position.tick != 0 && order_.has_ended(observation->position);
    for (const Window& window : observation->windows) {
      if (window.buffer == buffer && !has_ended) observation->is_spoiled = true;
    }
  }
}

void StreamRaces::add(const Hold& call, const Operations& operations, const WorkNotes& notes) {
  // cuDNN clears each handle's memory in a stream of its own, which nobody ever waits for.
  if (!notes.graph && space_.is_librarys_own(operations.front())) return;
  const Position position = call.position;
  if (position.stream != last_kept_.stream) look_into_kept();
  if (notes.observation) notes.observation->position = position;
  if (latest_.positions().size() > 1) order_.drop_ended(latest_);
  const bool is_kernel = notes.graph || operations.front().kind == Operation::Kind::Kernel;
  const Work work{position,
                  call.serial,
                  {call.by.site, notes.graph ? call.by.name : operations.front().name, is_kernel},
                  notes,
                  {}};
  latest_.include(position);
  if (!has_work_beside(position.stream)) return keep(work, operations);
  look_into(work, operations, true);
}

void StreamRaces::keep(const Work& work, const Operations& operations) {
  if (kept_count_ > 0 && order_.has_ended(last_kept_)) kept_count_ = 0;
  if (kept_count_ == kept_.size() && kept_.size() < kMostKept) kept_.emplace_back();
  Work& entry = kept_[kept_count_++ % kMostKept];
  std::tie(entry.position, entry.serial, entry.by, entry.notes) =
      std::tie(work.position, work.serial, work.by, work.notes);
  if (!work.notes.graph) entry.operations = operations;
  last_kept_ = work.position;
}

void StreamRaces::look_into_kept() {
  const std::size_t end = std::exchange(kept_count_, 0);
  if (end == 0 || order_.has_ended(last_kept_)) return;
  const std::size_t first = end - std::min(end, kMostKept);
  if (first > 0 && !order_.has_ended(kept_[first % kMostKept].position))
    log_.count(Counted::ForgottenWork);
  for (std::size_t i = first; i < end; ++i) {
    const Work& work = kept_[i % kMostKept];
    if (!order_.has_ended(work.position))
      look_into(work, work.notes.graph ? *work.notes.graph : work.operations, false);
  }
}

void StreamRaces::look_into(const Work& work, const Operations& operations, bool has_company) {
  if (operations.front().is_packed) {
    unpack(operations.front(), unpacked_.front());
    return look_into(work, unpacked_, has_company);
  }
  note_code(operations, work.position);
  for (const Operation& copy : operations) {
    if (copy.kind != Operation::Kind::Copy) continue;
    for (const Access& access : space_.accesses_of(copy)) {
      const Allocation* buffer = access.bytes > 0 ? space_.find(access.buffer) : nullptr;
      if (buffer == nullptr || buffer->made_at > work.serial) continue;
      Use use{AddressRange::of(buffer->id() + access.offset, access.bytes),
              work.position.tick,
              work.serial,
              {work.by.site, copy.name}};
      std::tie(use.writes, use.pitch, use.width) =
          std::tie(access.writes, access.pitch, access.width);
      add_use(work.position.stream, *buffer, use, has_company);
    }
  }
  if (work.by.is_kernel) look_into_kernels(work, operations, has_company);
}

void StreamRaces::note_code(const Operations& operations, Position position) {
  for (const Operation& operation : operations) {
    const KernelCode* code = operation.kernel != nullptr ? operation.kernel->code.load() : nullptr;
    if (code == nullptr || !operation.kernel->traits().may_synchronise) continue;
    if (code->polls) polling_.include(position);
    if (code->has_atomics) atomic_.include(position);
  }
}

/// The flag may be a __device__ variable, and other kernels may set it and wait for it.
bool StreamRaces::may_order_themselves(Id stream, Id other_stream) const {
  const auto is_in = [&](const Frontier& kernels, Id some) {
    return kernels.reach(some) > order_.ended(some);
  };
  return is_in(polling_, stream) || is_in(polling_, other_stream) ||
         (is_in(atomic_, stream) && is_in(atomic_, other_stream));
}

void StreamRaces::look_into_kernels(const Work& work, const Operations& operations,
                                    bool has_company) {
  const Id stream = work.position.stream;
  Launch launch = launch_of(operations, work.notes.graph != nullptr, space_, work.serial);
  footprints_.note_launch(launch);
  // A kernel with no pointers and unknown code may be waiting for a __device__ flag, or setting it.
  if (launch.kernel != nullptr && launch.pointers.empty() && launch.kernel->code == nullptr &&
      launch.kernel->traits().may_synchronise) {
    polling_.include(work.position);
  }
  if (launch.kernel != nullptr && footprints_.wants(launch, stream))
    launch.kernel->quiet_launches = 0;
  const auto stores = footprints_.stores_of(launch, work.notes.observation.get());
  std::vector<Address> outputs;
  for (std::size_t i = 0; i < stores.size(); ++i) {
    if (stores[i] && stores[i]->start_at_pointer) outputs.push_back(launch.pointers[i].address);
  }
  mark_operands_by_outputs(launch, outputs);
  const auto is_known = [](const auto& some) { return some != nullptr; };
  const bool is_unknown = !stores.empty() && std::none_of(stores.begin(), stores.end(), is_known);
  if (has_company && is_unknown) count_unknown(work.position);
  // A library's kernel does not mark its inputs const, so its one known output is taken for all.
  const bool may_write_more =
      is_unknown || launch.kernel == nullptr || launch.kernel->traits().author == Author::Anyone;
  for (std::size_t i = 0; i < stores.size(); ++i) {
    const Pointer& pointer = launch.pointers[i];
    Use use{AddressRange::of(pointer.address, 1), work.position.tick, work.serial, work.by,
            Use::Kind::Pointer};
    use.pointer = pointer;
    use.may_write_unseen = may_write_more && !stores[i] &&
                           !pointer.kernel->traits().type_of(pointer.word.parameter).is_const;
    // A library often gives one pointer in several slots.
    const bool is_repeat = i > 0 && launch.pointers[i - 1].address == pointer.address &&
                           launch.pointers[i - 1].is_operand;
    if (!is_repeat && std::count(outputs.begin(), outputs.end(), pointer.address) == 0)
      add_use(stream, *pointer.buffer, use, has_company);
    if (!stores[i]) continue;
    const Address first = stores[i]->start_at_pointer ? 0 : stores[i]->hull.begin;
    use.hull = {pointer.address + first, pointer.address + stores[i]->hull.end};
    use.kind = Use::Kind::Stores;
    use.writes = true;
    use.stores = stores[i];
    use.may_write_unseen = !stores[i]->has_extent();
    add_use(stream, *pointer.buffer, std::move(use), has_company);
  }
}

void StreamRaces::add_use(Id stream, const Allocation& buffer, Use use, bool has_company) {
  BufferUses& all = buffers_[buffer.id()];
  auto own = std::find_if(all.begin(), all.end(),
                          [&](const StreamUses& uses) { return uses.stream == stream; });
  if (own == all.end()) own = all.insert(own, {stream, {}, {}});
  if (follows_write_elsewhere(use, own->writes, buffer)) use.pointer.may_be_base = true;
  if (use.may_write_unseen) own->unseen_tick = use.tick;
  own->last_tick = use.tick;
  for (StreamUses& uses : all) {
    if (uses.stream == stream || !has_company) continue;
    count_gaps_beside(stream, use, uses);
    compare(stream, buffer, use, uses.stream, uses.writes);
    if (use.writes) compare(stream, buffer, use, uses.stream, uses.others);
  }
  std::vector<Use>& uses = use.writes ? own->writes : own->others;
  // Half go at a time, so that each costs little to drop.
  const auto middle = uses.begin() + static_cast<std::ptrdiff_t>(uses.size() / 2);
  const std::uint64_t ended = order_.ended(stream);
  if (!uses.empty() && uses.back().tick <= ended) {
    uses.clear();
  } else if (uses.size() >= 2 * kMostUses || (uses.size() > 1 && middle->tick <= ended)) {
    own->forgotten_tick = std::max(own->forgotten_tick, middle[-1].tick);
    uses.erase(uses.begin(), middle);
  }
  uses.push_back(std::move(use));
}

/// Counts what may race with this use of an allocation, and cannot be compared with it.
void StreamRaces::count_gaps_beside(Id stream, const Use& use, StreamUses& others) {
  if (!use.may_write_unseen && others.unseen_tick == 0 && others.forgotten_tick == 0) return;
  const std::uint64_t ordered = order_.preceding(others.stream, stream);
  if (use.may_write_unseen && others.last_tick > ordered) count_unknown({stream, use.tick});
  if (others.unseen_tick > ordered)
    count_unknown({others.stream, std::exchange(others.unseen_tick, 0)});
  if (others.forgotten_tick > ordered) {
    others.forgotten_tick = 0;
    log_.count(Counted::ForgottenWork);
  }
}

void StreamRaces::count_unknown(Position kernel) {
  if (counted_.covers(kernel)) return;
  counted_.include(kernel);
  log_.count(Counted::UnknownStores);
}

void StreamRaces::compare(Id stream, const Allocation& buffer, const Use& use, Id other_stream,
                          const std::vector<Use>& others) {
  if (others.empty()) return;
  const std::uint64_t ordered = order_.preceding(other_stream, stream);
  for (auto other = others.rbegin(); other != others.rend() && other->tick > ordered; ++other) {
    if (use.hull.within(other->hull).empty()) continue;
    const Use& write = other->writes ? *other : use;
    const Use& rest = other->writes ? use : *other;
    const Sharing sharing = sharing_of(write, rest, buffer.range, footprints_);
    if (sharing == Sharing::Unknown && std::exchange(last_unknown_, use.serial) != use.serial)
      log_.count(Counted::UnprovenPointers);
    if (sharing != Sharing::Bytes) continue;
    if (may_be_synchronisation(write, rest)) polling_.include({stream, use.tick});
    judge_.judge_race({{stream, use.tick}, use.by, {buffer.id()}, use.serial},
                      {{other_stream, other->tick}, other->by, {}, other->serial},
                      may_order_themselves(stream, other_stream));
  }
}

void StreamRaces::add_free(const Call& call, Position position, const Allocation& buffer) {
  if (!has_work_beside(position.stream)) return;
  look_into_kept();
  Use use{buffer.range, position.tick, call.serial, {call.site, call.name}};
  use.writes = use.is_free = true;
  BufferUses racing = std::move(buffers_[buffer.id()]);
  bool has_any = false;
  for (StreamUses& uses : racing) {
    const std::uint64_t ordered = order_.preceding(uses.stream, position.stream);
    for (std::vector<Use>* some : {&uses.writes, &uses.others}) {
      erase_where(*some, [&](const Use& other) { return other.tick <= ordered; });
      compare(position.stream, buffer, use, uses.stream, *some);
      has_any = has_any || !some->empty();
    }
  }
  if (has_any) freed_.emplace_back(buffer.range, std::move(racing));
  if (freed_.size() > kMostFreed) freed_.pop_front();
}

void StreamRaces::note_allocation(const Allocation& buffer) {
  const auto reused = std::find_if(freed_.begin(), freed_.end(), [&](const auto& freed) {
    return freed.first.begin == buffer.id();
  });
  if (reused == freed_.end()) return;
  buffers_[buffer.id()] = std::move(reused->second);
  freed_.erase(reused);
}

void StreamRaces::forget(Id buffer, AddressRange range) {
  look_into_kept();
  const auto found = buffers_.find(buffer);
  if (found == buffers_.end()) return;
  for (StreamUses& uses : found->second) {
    for (std::vector<Use>* some : {&uses.writes, &uses.others})
      erase_where(*some, [&](const Use& use) { return !use.hull.within(range).empty(); });
  }
}

}  // namespace jx
