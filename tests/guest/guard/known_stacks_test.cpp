#include "guest/guard/known_stacks.hpp"

#include <alloca.h>
#include <gtest/gtest.h>

#include <csignal>
#include <random>
#include <thread>
#include <vector>

namespace jx {
namespace {

/// Each letter is a call, of one of the kinds of frame below.
struct Descent {
  KnownStacks& known;
  const char* path;
  std::size_t varying_bytes = 16;
};

std::vector<Address> outermost(const CallStack& stack, std::size_t depth) {
  const Address* end = stack.addresses.data() + stack.depth;
  return {end - std::min(depth, stack.depth), end};
}

__attribute__((noinline)) void compare_with_unwinder(KnownStacks& known) {
  const CallStack recalled = known.current();
  const CallStack unwound = current_stack();
  if (unwound.depth == CallStack::kDeepest) {
    // Both are cut short, the one after a frame more of its own.
    EXPECT_GE(recalled.depth, CallStack::kDeepest - 2);
    EXPECT_TRUE(std::equal(&recalled.addresses[1], &recalled.addresses[recalled.depth],
                           &unwound.addresses[2]));
    return;
  }
  // They differ by current_stack's own frame, and by the line in this function.
  EXPECT_EQ(recalled.depth, unwound.depth - 1);
  EXPECT_EQ(outermost(recalled, unwound.depth - 2), outermost(unwound, unwound.depth - 2));
}

// NOLINTBEGIN(misc-no-recursion)
void descend(Descent descent);

/// Keeps the frame, with what is in it, until its call has returned.
void keep(const void* local) {
  __asm__ volatile("" : : "r"(local) : "memory");
}

template <std::size_t Bytes>
__attribute__((noinline)) void fixed_frame(Descent descent) {
  std::array<char, Bytes> untouched;
  descend(descent);
  keep(&untouched);
}

__attribute__((noinline)) void realigned_frame(Descent descent) {
  alignas(64) char untouched;
  descend(descent);
  keep(&untouched);
}

template <std::size_t Alignment>
__attribute__((noinline)) void varying_frame(Descent descent) {
  alignas(Alignment) char local;
  const void* untouched = alloca(descent.varying_bytes);
  descend(descent);
  keep(&local);
  keep(untouched);
}

/// All are called from one line, as virtual functions are, and leave old words in their frames.
__attribute__((noinline)) void descend(Descent descent) {
  static const std::map<char, void (*)(Descent)> frames = {
      {'a', fixed_frame<16>}, {'b', fixed_frame<48>},  {'c', fixed_frame<64>},
      {'r', realigned_frame}, {'v', varying_frame<1>}, {'w', varying_frame<64>}};
  const char letter = *descent.path++;
  letter == '\0' ? compare_with_unwinder(descent.known) : frames.find(letter)->second(descent);
  keep(&letter);
}
// NOLINTEND(misc-no-recursion)

/// From one line, so that only the paths differ.
__attribute__((noinline)) void descend_each(KnownStacks& known,
                                            const std::vector<std::string>& paths) {
  for (const std::string& path : paths) descend({known, path.c_str()});
}

TEST(KnownStacks, UnwindsEachStackOnceEvenWhereTwoStartAtOnePlace) {
  KnownStacks known;
  descend_each(known, {"ab", "ba", "ab", "aav", "ba", "aav", "", "ab", ""});
  EXPECT_EQ(known.unwound(), 4U);
}

TEST(KnownStacks, AgreesWithTheUnwinderWhateverAFramesSize) {
  KnownStacks known;
  std::mt19937 random(4);
  constexpr std::size_t kTrials = 4000;
  for (std::size_t trial = 0; trial < kTrials && !HasFailure(); ++trial) {
    std::string path(1 + random() % 3, 'a');
    for (char& letter : path) letter = "abcrvw"[random() % 6];
    descend({known, path.c_str(), 16 * (1 + random() % 4)});
  }
  EXPECT_LT(known.unwound(), kTrials * 3 / 4);
}

TEST(KnownStacks, KnowsAStackThatIsCutShort) {
  KnownStacks known;
  const std::string deep(CallStack::kDeepest, 'a');
  descend_each(known, {deep, deep});
  EXPECT_EQ(known.unwound(), 1U);
}

TEST(KnownStacks, DoesNotTrustAStackThroughASignal) {
  static KnownStacks known;
  const std::size_t before = known.unwound();
  const auto previous = std::signal(SIGUSR1, [](int /*signal*/) { descend({known, "a"}); });
  for (volatile int i = 0; i < 2; i = i + 1) std::raise(SIGUSR1);
  std::signal(SIGUSR1, previous);
  EXPECT_EQ(known.unwound() - before, 2U);
}

TEST(KnownStacks, ServesThreadsAtOnce) {
  KnownStacks known;
  std::vector<std::string> paths(200, "ab");
  for (std::size_t i = 0; i < paths.size(); i += 2) paths[i] = "ba";
  std::thread other([&] { descend_each(known, paths); });
  descend_each(known, paths);
  other.join();
  EXPECT_GE(known.unwound(), 4U);
}

}  // namespace
}  // namespace jx
