#include "guest/watch/stores.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "base/hash.hpp"

namespace jx {
namespace {

constexpr std::size_t kHead = 32768;

/// Whether a kernel changes the byte at this offset in its allocation.
using Writes = std::function<bool(std::size_t)>;

std::optional<Stores> seen_from(std::size_t pointer, std::size_t bytes, const Writes& writes,
                                std::size_t element = 0) {
  const std::vector<SampledRows> rows = rows_to_sample(bytes - pointer, kHead);
  std::vector<std::uint8_t> after;
  for (const SampledRows& part : rows) {
    for (std::size_t i = 0; i < part.bytes(); ++i)
      after.push_back(
          writes(pointer + part.offset + i / part.width * part.pitch + i % part.width) ? 1 : 0);
  }
  return stores_between(std::vector<std::uint8_t>(after.size()).data(), after.data(), rows,
                        element);
}

/// As after a ReLU, half the numbers stay as they were.
bool changes_by_chance(std::size_t offset, std::uint64_t seed) {
  return hash_with(hash_with(seed, offset / 4), seed) % 2 == 0;
}

TEST(Snapshots, StayInsideTheirBytesAndSmall) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::size_t bytes = 1 + random() % (std::size_t{2} << (random() % 30));
    const std::size_t head = std::size_t{512} << (random() % 7);
    std::size_t end = 0;
    std::size_t taken = 0;
    for (const SampledRows& part : rows_to_sample(bytes, head)) {
      ASSERT_GE(part.offset, end);
      ASSERT_GE(part.pitch, part.width);
      end = part.offset + (part.count - 1) * part.pitch + part.width;
      taken += part.bytes();
    }
    ASSERT_LE(end, bytes);
    ASSERT_GT(end + 128, bytes);
    ASSERT_LE(taken, 4 * head);
  }
}

TEST(Stores, OfATensorReachAlmostToItsEndAndNoFurther) {
  for (const std::size_t tensor : {4096U, 100000U, 3000000U, 50000000U}) {
    const Stores stores = seen_from(0, std::size_t{64} << 20U, [&](std::size_t at) {
                            return at < tensor && at % 4 == 3;
                          }).value();
    EXPECT_TRUE(stores.contain(0) && stores.contain(tensor / 2)) << tensor;
    EXPECT_TRUE(stores.touch({0, tensor * 3 / 4, 64})) << tensor;
    EXPECT_FALSE(stores.contain(tensor) || stores.touch({0, tensor, 4096})) << tensor;
  }
}

TEST(Stores, OfLongNumbersAreSolidThoughHalfOfEachStays) {
  for (const std::size_t byte : {0U, 7U}) {
    const Stores stores =
        seen_from(0, 1 << 20, [&](std::size_t at) { return at % 8 == byte; }).value();
    EXPECT_TRUE(stores.contain(0) && stores.contain(1 << 19));
    EXPECT_FALSE(stores.contain((1 << 19) + 4));
  }
}

TEST(Stores, StartAtThePointerThoughTheFirstNumbersDidNotChange) {
  const auto after_relu = [](std::size_t at) { return at >= 16 && changes_by_chance(at, 1); };
  EXPECT_TRUE(seen_from(0, 1 << 20, after_relu)->start_at_pointer);
  EXPECT_FALSE(seen_from(0, 1 << 20, [](std::size_t at) { return at >= 16; })->start_at_pointer);
  EXPECT_FALSE(seen_from(0, 1 << 20, [&](std::size_t at) {
                 return at >= 512 && after_relu(at);
               })->start_at_pointer);
  EXPECT_FALSE(seen_from(0, 1 << 20, [](std::size_t /*at*/) { return false; }));
}

// Two kernels share out the columns, the channels or the two ends of one allocation.
TEST(Stores, OfKernelsThatEachHaveTheirOwnPartNeverMeet) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 400; ++round) {
    const std::size_t element = std::size_t{1} << (random() % 4);
    const std::size_t pitch = element * (2 + random() % (std::size_t{2} << (random() % 11)));
    const std::size_t width = element * (1 + random() % (pitch / element - 1));
    const std::size_t bytes = pitch * (1 + random() % (std::size_t{2} << (random() % 10)));
    const std::size_t second = random() % 2 == 0 ? 0 : width;
    const std::size_t known = random() % 2 == 0 && element >= 4 ? 0 : element;
    const bool is_sparse = round % 3 == 0 && std::min(width, pitch - width) >= 40;
    const auto changes = [&](std::size_t at) { return !is_sparse || changes_by_chance(at, pitch); };
    const auto left = seen_from(
        0, bytes, [&](std::size_t at) { return at % pitch < width && changes(at); }, known);
    const auto right = seen_from(
        second, bytes, [&](std::size_t at) { return at % pitch >= width && changes(at); }, known);
    SCOPED_TRACE(testing::Message()
                 << width << " of " << pitch << " in " << bytes << ", from " << second);
    if (!left || !right) continue;
    ASSERT_FALSE(left->overlap(*right, second));
    ASSERT_FALSE(left->contain(width));
    ASSERT_FALSE(left->touch({0, width, bytes - width, false, false, pitch, pitch - width}));
  }
}

}  // namespace
}  // namespace jx
