#include "guest/guard/watched.hpp"

namespace jx {
namespace {

constexpr Address kMemory = Address{1} << 33U;
constexpr std::size_t kTensor = 4096;
constexpr Id kFirst = 0x2000;
constexpr Id kSecond = 0x3000;

/// A watcher of its own, with device memory that is never touched.
class Races : public testing::Test, Publisher {
 protected:
  Races() {
    for (const Id stream : {kFirst, kSecond})
      watcher.order({CallKind::CreateStream, 0, 1, stream, 0, call_flag::kNonBlocking});
    watcher.allocate({AddressRange::of(kMemory, 16 * kTensor)});
  }

  static Address tensor(std::size_t number) { return kMemory + number * kTensor; }

  Operation kernel(const std::string& symbol, std::vector<ParameterWord> words) {
    Operation operation{Operation::Kind::Kernel, 0, std::move(words)};
    operation.kernel = &kernels_[symbol];
    operation.kernel->symbol = symbol;
    return operation;
  }

  static ParameterWord whole(Address value, std::uint16_t parameter) {
    return {value, true, parameter, 0, 8};
  }

  /// If it is observed, it is seen to write the tensor at `output`. Returns its site.
  std::uint32_t launch(Id stream, const Operation& operation, Address output = 0) {
    WorkNotes notes;
    if (output != 0)
      notes.observation = watcher.races().plan({operation}, false, stream, 1U << 20U);
    if (notes.observation) {
      const std::vector<std::uint8_t> before(notes.observation->bytes());
      std::vector<std::uint8_t> after;
      for (const Window& window : notes.observation->windows) {
        for (std::size_t i = 0; i < window.bytes(); ++i)
          after.push_back(AddressRange::of(output, kTensor).contains(window.on_device + i) ? 1 : 0);
      }
      watcher.races().learn(*notes.observation, before.data(), after.data());
    }
    watcher.enqueue({CallKind::Launch, ++sites_, 1, stream}, {operation}, {}, notes);
    return sites_;
  }

  std::uint32_t fill(Id stream, Address to) {
    watcher.enqueue({CallKind::Memset, ++sites_, 1, stream},
                    {{Operation::Kind::Copy, 0, {}, {}, {to, kTensor}}}, {});
    return sites_;
  }

  void read(Id stream, Address from) {
    watcher.enqueue({CallKind::Copy, ++sites_, 1, stream},
                    {{Operation::Kind::Copy, 0, {}, {from, kTensor}, {tensor(15), kTensor}}}, {});
  }

  void sync() { watcher.order({CallKind::SyncDevice, 0, 1}); }

  void publish(const std::vector<HazardSighting>& sightings,
               const std::vector<Count>& more) override {
    for (const HazardSighting& seen : sightings)
      (seen.doubt == Doubt::None ? certain : possible).emplace(seen.others.at(0).site, seen.site);
    for (const Count& count : more) counts[count.kind] = count.value;
  }

  using Pairs = std::set<std::pair<std::uint32_t, std::uint32_t>>;
  Pairs certain;
  Pairs possible;
  std::map<Counted, std::uint64_t> counts;
  Watcher watcher{false, *this};

 private:
  std::map<std::string, Kernel> kernels_;
  std::uint32_t sites_ = 0;
};

TEST_F(Races, WhatWasLearntMovesWithThePointersAndHoldsOnlyForTheSameScalars) {
  launch(kFirst, kernel("mine", {whole(tensor(0), 0)}), tensor(0));
  sync();
  const std::uint32_t writer = launch(kFirst, kernel("mine", {whole(tensor(4), 0)}));
  fill(kSecond, tensor(5));
  const std::uint32_t memset = fill(kSecond, tensor(4) + kTensor / 2);
  sync();
  Operation shorter = kernel("mine", {whole(tensor(4), 0)});
  shorter.scalars.add(64, 1);
  launch(kFirst, shorter);
  fill(kSecond, tensor(4) + kTensor / 2);
  EXPECT_EQ(certain, (Pairs{{writer, memset}}));
}

TEST_F(Races, AReadersOneNumberIsACountUnlessItsStreamHasFilledAnotherPart) {
  Operation sum = kernel("sum", {whole(tensor(0), 0)});
  const std::uint32_t first_part = fill(kFirst, tensor(0));
  launch(kSecond, kernel("sum_of_second_part", {whole(tensor(0), 0)}));
  sum.scalars.add(kTensor / 4, 1);
  const std::uint32_t counted = launch(kSecond, sum);
  fill(kSecond, tensor(1));
  launch(kSecond, sum);
  EXPECT_EQ(certain, (Pairs{{first_part, counted}}));
}

TEST_F(Races, AnOldAddressInOneOfPyTorchsStructuresProvesNothing) {
  const auto sum = [&](Address leftover, Address input) {
    return kernel("_ZN2at6native13reduce_kernel", {{leftover, false, 0, 400, 1000},
                                                   {input, false, 0, 936, 1000},
                                                   {tensor(8), false, 0, 944, 1000}});
  };
  const std::uint32_t memset = fill(kFirst, tensor(0));
  launch(kSecond, sum(tensor(0), tensor(1)), tensor(8));
  EXPECT_EQ(certain, Pairs());
  EXPECT_EQ(counts[Counted::UnprovenPointers], 1U);
  const std::uint32_t reader = launch(kSecond, sum(tensor(1), tensor(0)));
  EXPECT_EQ(certain, (Pairs{{memset, reader}}));
}

TEST_F(Races, AnOldAddressInTheMiddleOfAnOutputDoesNotCarryItsStoresElsewhere) {
  const auto fill_with = [&](Address leftover) {
    return kernel("_ZN2at6native4fill", {whole(tensor(0), 0), {leftover, false, 1, 40, 100}});
  };
  launch(kFirst, fill_with(tensor(0) + 1024), tensor(0));
  sync();
  launch(kFirst, fill_with(tensor(5)));
  fill(kSecond, tensor(5));
  EXPECT_EQ(certain, Pairs());
}

TEST_F(Races, AnElementwiseKernelOfPyTorchsWritesItsFirstTensorUnobserved) {
  const auto add = [&](Address output, Address input) {
    return kernel("_ZN2at6native29vectorized_elementwise_kernel",
                  {{output, false, 2, 0, 16}, {input, false, 2, 8, 16}});
  };
  const std::uint32_t writer = launch(kFirst, add(tensor(1), tensor(0)));
  launch(kSecond, add(tensor(2), tensor(0)));
  const std::uint32_t reader = launch(kSecond, add(tensor(3), tensor(1)));
  EXPECT_EQ(certain, (Pairs{{writer, reader}}));
}

TEST_F(Races, OnlyTheTensorsThatACatWasGivenAreItsInputs) {
  Operation cat = kernel("_ZN2at6native19CatArrayBatchedCopy", {whole(tensor(8), 0)});
  for (std::uint16_t i = 0; i < 3; ++i)
    cat.words.push_back({tensor(i), false, 1, static_cast<std::uint16_t>(8 * i), 2720});
  cat.scalars.grid_rows = 2;
  const std::uint32_t reader = launch(kFirst, cat);
  fill(kSecond, tensor(2));
  const std::uint32_t memset = fill(kSecond, tensor(1));
  EXPECT_EQ(certain, (Pairs{{reader, memset}}));
}

TEST_F(Races, ALibrarysOwnMemoryIsItsOwnBusiness) {
  Allocation handles{AddressRange::of(tensor(100), kTensor)};
  handles.is_librarys = true;
  watcher.allocate(handles);
  fill(kFirst, tensor(100));
  EXPECT_TRUE(watcher.work_beside({CallKind::Launch, 0, 1, kSecond}).empty());
  launch(kFirst, kernel("cudnn_bn", {whole(tensor(100), 0)}), tensor(100));
  launch(kSecond, kernel("cudnn_bn_back", {whole(tensor(100), 0)}));
  EXPECT_EQ(certain.size() + possible.size(), 0U);
  EXPECT_EQ(counts[Counted::UnprovenPointers], 1U);
}

TEST_F(Races, AKernelWithNoPointersWhoseCodeIsUnknownMayWaitForAFlag) {
  const std::uint32_t memset = fill(kFirst, tensor(0));
  launch(kSecond, kernel("await_flag", {}));
  const std::uint32_t reader = launch(kSecond, kernel("cupy_sum", {whole(tensor(0), 0)}));
  EXPECT_EQ(certain, Pairs());
  EXPECT_EQ(possible, (Pairs{{memset, reader}}));
}

TEST_F(Races, TwoWritersWhoseCodeIsUnknownMayBeUsingAtomics) {
  const std::uint32_t first = launch(kFirst, kernel("mine", {whole(tensor(0), 0)}), tensor(0));
  const std::uint32_t second = launch(kSecond, kernel("mine", {whole(tensor(0), 0)}), tensor(0));
  EXPECT_EQ(certain, Pairs());
  EXPECT_EQ(possible, (Pairs{{first, second}}));
}

TEST_F(Races, AReaderRacesWithTheFreeOfAPoolsBlockAndWithItsNextOwner) {
  const std::uint32_t reader = launch(kSecond, kernel("cupy_sum", {whole(tensor(0), 0)}));
  watcher.free_in_stream({CallKind::Free, 100, 1, kFirst}, kMemory);
  watcher.allocate({AddressRange::of(kMemory, kTensor)});
  const std::uint32_t owner = fill(kFirst, tensor(0));
  EXPECT_EQ(certain, (Pairs{{reader, 100}, {reader, owner}}));
}

TEST_F(Races, MemoryThatWasFreedInOrderIsAnotherBufferWhenItComesBack) {
  launch(kFirst, kernel("cupy_sum", {whole(tensor(0), 0)}));
  watcher.free_in_stream({CallKind::Free, 100, 1, kFirst}, kMemory);
  watcher.allocate({AddressRange::of(kMemory, kTensor)});
  fill(kSecond, tensor(0));
  EXPECT_EQ(certain.size() + possible.size(), 0U);
}

TEST_F(Races, OnlyTheMappedPartsOfAReservationAreMemory) {
  Allocation reservation{AddressRange::of(tensor(100), 100 * kTensor)};
  reservation.is_reservation = true;
  watcher.allocate(reservation);
  for (const std::size_t part : {102U, 100U, 101U, 104U})
    watcher.map(AddressRange::of(tensor(part), kTensor));
  const AddressSpace& space = watcher.space();
  EXPECT_EQ(space.comparable_from(reservation, tensor(100)).end, tensor(103));
  EXPECT_EQ(space.pointed_at(tensor(103)).first, nullptr);
  const std::uint32_t reader =
      launch(kFirst, kernel("cupy_add", {whole(tensor(101), 0), whole(tensor(102), 1)}));
  watcher.unmap(AddressRange::of(tensor(101), kTensor));
  EXPECT_EQ(space.comparable_from(reservation, tensor(100)).end, tensor(101));
  EXPECT_EQ(space.comparable_from(reservation, tensor(102)).end, tensor(103));
  watcher.map(AddressRange::of(tensor(101), kTensor));
  fill(kSecond, tensor(101));
  const std::uint32_t memset = fill(kSecond, tensor(102));
  EXPECT_EQ(certain, (Pairs{{reader, memset}}));
}

TEST_F(Races, WhatWasLearntOfALongRangeDoesNotHoldForAShortOne) {
  const auto over = [&](Address first, Address last) {
    return kernel("_Z5scalePiS_", {whole(first, 0), whole(last, 1)});
  };
  launch(kFirst, over(tensor(0), tensor(1)), tensor(0));
  sync();
  launch(kFirst, over(tensor(0), tensor(0) + kTensor / 4));
  fill(kSecond, tensor(0) + kTensor / 4);
  sync();
  const std::uint32_t writer = launch(kFirst, over(tensor(4), tensor(5)));
  const std::uint32_t memset = fill(kSecond, tensor(4) + kTensor / 4);
  EXPECT_EQ(certain, (Pairs{{writer, memset}}));
}

TEST_F(Races, AnOutputThatHasNotChangedIsCountedThoughAnotherHas) {
  watcher.allocate({AddressRange::of(tensor(100), kTensor)});
  const Operation both = kernel("_Z4bothPiPf", {whole(tensor(0), 0), whole(tensor(100), 1)});
  launch(kFirst, both, tensor(0));
  sync();
  read(kSecond, tensor(100));
  sync();
  EXPECT_EQ(counts[Counted::UnknownStores], 0U);
  launch(kFirst, both);
  read(kSecond, tensor(100));
  sync();
  EXPECT_EQ(counts[Counted::UnknownStores], 1U);
  read(kSecond, tensor(100));
  launch(kFirst, both);
  EXPECT_EQ(counts[Counted::UnknownStores], 2U);
}

TEST_F(Races, AnOutputWhoseExtentIsUnknownIsCounted) {
  Operation add = kernel("cupy_add", {whole(tensor(0), 0)});
  launch(kFirst, add, tensor(0));
  sync();
  add.scalars.add(2 * kTensor, 1);
  launch(kFirst, add);
  read(kSecond, tensor(1));
  EXPECT_EQ(certain, Pairs());
  EXPECT_EQ(counts[Counted::UnknownStores], 1U);
}

TEST_F(Races, AUseThatManyLaterOnesPushedOutIsCounted) {
  for (int i = 0; i < 2100; ++i) fill(kFirst, tensor(i == 0 ? 0 : 1));
  launch(kSecond, kernel("cupy_sum", {whole(tensor(0), 0)}));
  EXPECT_EQ(counts[Counted::ForgottenWork], 1U);
}

TEST_F(Races, WorkThatIsTooOldToKeepIsCounted) {
  for (int i = 0; i < 5000; ++i) launch(kFirst, kernel("cupy_sum", {whole(tensor(1), 0)}));
  EXPECT_EQ(counts[Counted::ForgottenWork], 0U);
  fill(kSecond, tensor(0));
  EXPECT_GT(counts[Counted::ForgottenWork], 0U);
}

}  // namespace
}  // namespace jx
