#include "guest/inject/proxy/stand_ins.hpp"

#include <atomic>
#include <tuple>
#include <utility>

namespace jx::inject {
namespace {

/// CUDA 13's driver needs about 280.
constexpr std::size_t kMostStandIns = 640;

// These need no constructor, since the driver may be loaded before ours have run.
std::array<const StandIn*, kMostStandIns> stand_ins;
std::atomic<std::size_t> stand_in_count{0};

template <std::size_t>
using Word = Address;

template <class WordPlaces>
struct Calling;

template <std::size_t... Places>
struct Calling<std::index_sequence<Places...>> {
  using Function = std::uint32_t (*)(Word<Places>..., double, double);

  template <std::size_t Number>
  static std::uint32_t stand_in(Word<Places>... words, double first, double second) {
    return intercept(*stand_ins[Number], {{words...}, {first, second}});
  }

  static std::uint32_t call(Address function, const RawArguments& given) {
    return reinterpret_cast<Function>(pointer_to(function))(given.words[Places]..., given.reals[0],
                                                            given.reals[1]);
  }
};
using Calls = Calling<std::make_index_sequence<std::tuple_size_v<decltype(RawArguments::words)>>>;

template <std::size_t... Numbers>
constexpr auto entries_numbered(std::index_sequence<Numbers...> /*numbers*/) {
  return std::array<Calls::Function, kMostStandIns>{Calls::stand_in<Numbers>...};
}

Address entry_of(std::size_t number) {
  static constexpr auto kEntries = entries_numbered(std::make_index_sequence<kMostStandIns>());
  return reinterpret_cast<Address>(kEntries[number]);
}

}  // namespace

std::uint32_t StandIn::forward(const RawArguments& given) const {
  return Calls::call(original, given);
}

Address add_stand_in(StandIn function) {
  if (stand_in_count == kMostStandIns) return 0;
  stand_ins[stand_in_count] = new StandIn(std::move(function));
  return entry_of(stand_in_count++);
}

void forget_stand_ins() {
  while (stand_in_count > 0) delete stand_ins[--stand_in_count];
}

Address stand_in_for(Address original) {
  for (std::size_t i = 0; i < stand_in_count; ++i) {
    if (stand_ins[i]->original == original) return entry_of(i);
  }
  return 0;
}

Address original_of(Address stand_in) {
  for (std::size_t i = 0; i < stand_in_count; ++i) {
    if (entry_of(i) == stand_in) return stand_ins[i]->original;
  }
  return 0;
}

}  // namespace jx::inject
