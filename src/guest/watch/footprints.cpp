#include "guest/watch/footprints.hpp"

#include "base/sorting.hpp"

namespace jx {
namespace {

constexpr std::ptrdiff_t kObservationsInStream = 3;
constexpr std::uint32_t kObservationsOfKernel = 256;
/// A kernel that is given the frame's number has a new signature at each launch.
constexpr std::uint32_t kMostSeenOnce = 32;
constexpr std::size_t kMostSignatures = 65536;
constexpr std::size_t kMostRememberedPointers = 64;

constexpr std::size_t kRunsOnWithin = 256;
constexpr std::size_t kLargestHead = std::size_t{32} << 10U;
constexpr std::size_t kSmallestHead = 512;
constexpr std::size_t kLongestWindow = std::size_t{1} << 30U;

/// The pointers to one address.
struct Target {
  const Pointer* pointer;
  std::vector<Pointer::Slot> slots;
  bool is_const;
  std::size_t bytes = 0;
};

/// By address. A slot that may be unused is left out where a surer one has the same pointer.
std::vector<Target> targets_of(const Launch& launch, const AddressSpace& space) {
  std::vector<const Pointer*> pointers;
  for (const Pointer& pointer : launch.pointers) pointers.push_back(&pointer);
  sort_by(pointers,
          [](const Pointer* p) { return std::make_tuple(p->address, !p->is_operand, p->slot); });
  std::vector<Target> targets;
  for (const Pointer* pointer : pointers) {
    if (targets.empty() || targets.back().pointer->address != pointer->address) {
      if (!targets.empty()) {
        Target& last = targets.back();
        last.bytes = std::min(last.bytes, pointer->address - last.pointer->address);
      }
      const AddressRange rest = space.comparable_from(*pointer->buffer, pointer->address);
      targets.push_back({pointer, {}, true, std::min(rest.size(), kLongestWindow)});
    }
    Target& target = targets.back();
    const ParameterType& type = pointer->kernel->traits().type_of(pointer->word.parameter);
    if (type.is_const) continue;
    if (target.is_const) target.pointer = pointer;
    target.is_const = false;
    if (pointer->is_operand == target.pointer->is_operand) target.slots.push_back(pointer->slot);
  }
  return targets;
}

Window window_of(const Target& target, std::size_t head) {
  const Pointer& pointer = *target.pointer;
  const KernelTraits& traits = pointer.kernel->traits();
  return {target.slots,
          pointer.buffer->id(),
          pointer.word.value,
          pointer.is_operand,
          traits.author == Author::Anyone ? traits.type_of(pointer.word.parameter).element : 0,
          rows_to_sample(target.bytes, head)};
}

const Pointer* pointer_in(const Launch& launch, Pointer::Slot slot) {
  const auto found = std::lower_bound(launch.pointers.begin(), launch.pointers.end(), slot,
                                      [](const Pointer& p, Pointer::Slot s) { return p.slot < s; });
  return found != launch.pointers.end() && found->slot == slot ? &*found : nullptr;
}

/// A kernel that is given a range's two ends has no scalar that tells a shorter range from it.
bool pass_end_of_range(const Stores& stores, const Pointer& pointer, const Launch& launch) {
  const Pointer* next = &pointer + 1;
  return &pointer != &launch.pointers.back() && next->may_be_end &&
         pointer.address + stores.hull.end > next->address;
}

/// Slots that had one pointer must have one again, or we cannot tell which wrote.
void apply(const Footprint& footprint, const Launch& launch,
           std::vector<std::shared_ptr<const Stores>>& stores) {
  for (const SlotStores& known : footprint) {
    const Pointer* first = pointer_in(launch, known.slots.front());
    if (first == nullptr || (known.only_for != 0 && known.only_for != launch.addresses)) continue;
    if (pass_end_of_range(*known.stores, *first, launch)) continue;
    const auto is_same = [&](Pointer::Slot slot) {
      const Pointer* pointer = pointer_in(launch, slot);
      return pointer != nullptr && pointer->address == first->address;
    };
    auto& entry = stores[static_cast<std::size_t>(first - launch.pointers.data())];
    if (!entry && std::all_of(known.slots.begin(), known.slots.end(), is_same))
      entry = known.stores;
  }
}

/// All that is known of an output whose extent is not.
const std::shared_ptr<const Stores>& first_byte() {
  static const auto* const stores =
      new std::shared_ptr<const Stores>(new Stores{{{0, 1}}, {}, {0, 1}, true});
  return *stores;
}

SlotStores* with_slots(Footprint& footprint, const SlotStores& like) {
  const auto found = std::find_if(footprint.begin(), footprint.end(), [&](const SlotStores& known) {
    return known.slots == like.slots;
  });
  return found == footprint.end() ? nullptr : &*found;
}

}  // namespace

std::size_t Window::bytes() const {
  std::size_t sum = 0;
  for (const SampledRows& part : rows) sum += part.bytes();
  return sum;
}

std::size_t Observation::bytes() const {
  std::size_t sum = 0;
  for (const Window& window : windows) sum += window.bytes();
  return sum;
}

bool Footprints::wants(const Launch& launch, Id stream) const {
  if (launch.pointers.empty()) return false;
  const auto known = signatures_.find(launch.signature);
  if (known == signatures_.end() && signatures_.size() >= kMostSignatures) return false;
  if (known != signatures_.end() && !known->second.wanders) {
    const std::vector<Id>& streams = known->second.streams;
    if (std::count(streams.begin(), streams.end(), stream) >= kObservationsInStream) return false;
  }
  const auto kernel = kernels_.find(launch.kernel);
  return kernel == kernels_.end() ||
         (kernel->second.observations < kObservationsOfKernel &&
          (known != signatures_.end() || kernel->second.seen_once < kMostSeenOnce));
}

std::shared_ptr<Observation> Footprints::plan(const Launch& launch, Id stream,
                                              const AddressSpace& space, std::size_t room) {
  auto observation = std::make_shared<Observation>();
  observation->signature = launch.signature;
  observation->addresses = launch.addresses;
  observation->kernel = launch.kernel;
  observation->stream = stream;
  const std::vector<Target> targets = targets_of(launch, space);
  for (std::size_t head = kLargestHead; head >= kSmallestHead; head /= 2) {
    observation->windows.clear();
    for (const Target& target : targets) {
      if (!target.is_const && target.bytes > 0)
        observation->windows.push_back(window_of(target, head));
    }
    if (2 * observation->bytes() <= room) break;
  }
  ++kernels_[launch.kernel].observations;
  if (!observation->windows.empty() && 2 * observation->bytes() <= room) return observation;
  count_observation(launch.signature, launch.kernel, stream);
  return nullptr;
}

void Footprints::learn(Observation& observation, const std::uint8_t* before,
                       const std::uint8_t* after) {
  if (observation.is_spoiled) return;
  count_observation(observation.signature, observation.kernel, observation.stream);
  std::size_t at = 0;
  Address last_written = 0;
  for (const Window& window : observation.windows) {
    if (auto stores = stores_between(before + at, after + at, window.rows, window.element)) {
      // Stores at an offset may be through some other pointer. So may those that run on from the
      // last window, where this one's is only an old address in the middle of a tensor.
      const bool runs_on = !window.is_operand && last_written + kRunsOnWithin >= window.on_device;
      last_written = window.on_device + stores->hull.end;
      const std::uint64_t only_for =
          stores->start_at_pointer && !runs_on ? 0 : observation.addresses;
      observation.seen.push_back(
          {window.slots, only_for, std::make_shared<const Stores>(std::move(*stores))});
      remember(observation, observation.seen.back());
    }
    at += window.bytes();
  }
  observation.windows = {};
}

void Footprints::count_observation(std::uint64_t signature, const Kernel* kernel, Id stream) {
  std::vector<Id>& streams = signatures_[signature].streams;
  streams.push_back(stream);
  if (streams.size() == 1) ++kernels_[kernel].seen_once;
  if (streams.size() == 2) --kernels_[kernel].seen_once;
}

void Footprints::remember(const Observation& observation, const SlotStores& seen) {
  OfSignature& signature = signatures_[observation.signature];
  SlotStores* known = with_slots(signature.footprint, seen);
  const bool is_comparable =
      known != nullptr && (known->only_for == 0 || known->only_for == seen.only_for);
  if (known == nullptr) {
    signature.footprint.push_back(seen);
  } else if (is_comparable && known->stores->differ_from(*seen.stores)) {
    signature.wanders = true;
  } else if (!is_comparable || seen.stores->solid.size() > known->stores->solid.size()) {
    *known = seen;
  }
  if (observation.kernel == nullptr) return;
  OfKernel& kernel = kernels_[observation.kernel];
  const KernelTraits& traits = observation.kernel->traits();
  if (traits.author == Author::Anyone) {
    kernel.uses_offsets = kernel.uses_offsets || !seen.stores->start_at_pointer;
  } else if (seen.only_for == 0 && !traits.is_indexed &&
             with_slots(kernel.outputs, seen) == nullptr) {
    kernel.outputs.push_back({seen.slots, 0, first_byte()});
  }
}

std::vector<std::shared_ptr<const Stores>> Footprints::stores_of(const Launch& launch,
                                                                 const Observation* own) const {
  std::vector<std::shared_ptr<const Stores>> stores(launch.pointers.size());
  if (own != nullptr) apply(own->seen, launch, stores);
  const auto known = signatures_.find(launch.signature);
  if (known != signatures_.end() && !known->second.wanders)
    apply(known->second.footprint, launch, stores);
  if (std::any_of(stores.begin(), stores.end(), [](const auto& some) { return some != nullptr; }))
    return stores;
  const auto kernel = kernels_.find(launch.kernel);
  if (kernel != kernels_.end()) apply(kernel->second.outputs, launch, stores);
  for (std::size_t i = 0; i < stores.size(); ++i) {
    if (launch.pointers[i].is_output) stores[i] = first_byte();
  }
  return stores;
}

bool Footprints::uses_offsets(const Kernel* kernel) const {
  const auto found = kernels_.find(kernel);
  return found != kernels_.end() && found->second.uses_offsets;
}

void Footprints::note_launch(const Launch& launch) {
  if (launch.kernel == nullptr || launch.kernel->traits().author != Author::Anyone) return;
  OfKernel& kernel = kernels_[launch.kernel];
  if (kernel.signatures.size() > kMostRememberedPointers) kernel.signatures.clear();
  for (const Pointer& pointer : launch.pointers) {
    if (kernel.uses_offsets) return;
    const auto known =
        kernel.signatures.try_emplace({pointer.slot, pointer.address}, launch.signature);
    kernel.uses_offsets = known.first->second != launch.signature;
  }
}

}  // namespace jx
