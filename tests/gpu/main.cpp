#include <gtest/gtest.h>

#include <cstdlib>

#include "base/error.hpp"
#include "gpu/cuda/device.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  try {
    jx::select_device(0, jx::WaitPolicy::Spin);
  } catch (const jx::Error& error) {
    constexpr int kSkipped = 77;
    std::puts(error.what());
    return std::getenv("JX_REQUIRE_GPU") != nullptr ? 1 : kSkipped;
  }
  return RUN_ALL_TESTS();
}
