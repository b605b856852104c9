#include "core/platform/board.hpp"

#include "base/os/temp_folder.hpp"
#include "core/platform/no_gpu.hpp"
#include "core/platform/release.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

using namespace std::string_literals;

void write_range(const TempFolder& root, const std::string& prefix, const char* low,
                 const char* high) {
  root.write(prefix + "min_freq", low);
  root.write(prefix + "max_freq", high);
}

TEST(Board, AnOrin) {
  const TempFolder root;
  root.write("/proc/device-tree/model", "NVIDIA Jetson AGX Orin Developer Kit\0"s);
  root.write("/proc/device-tree/compatible",
             "nvidia,p3737-0000+p3701-0000\0nvidia,tegra23x\0nvidia,tegra234\0"s);
  root.write("/etc/nv_tegra_release", "# R36 (release), REVISION: 4.3, GCID: 38968081\n");
  root.write("/var/lib/nvpmodel/status", "pmode:0008 fmode:quiet");
  root.write("/etc/nvpmodel.conf",
             "< POWER_MODEL ID=8 NAME=MODE_30W>\n# < POWER_MODEL ID=8 NAME=old >\n"
             "< POWER_MODEL ID=0 NAME=MAXN >\n");
  const Board board = read_board(root.path());
  EXPECT_EQ(board.model, "NVIDIA Jetson AGX Orin Developer Kit");
  EXPECT_EQ(board.soc, "tegra234");
  EXPECT_EQ(board.l4t, "36.4.3");
  EXPECT_EQ(board.jetpack, "6.2");
  EXPECT_EQ(board.power_mode.value().id, 8);
  EXPECT_EQ(board.power_mode.value().name, "MODE_30W");
  EXPECT_TRUE(board.is_jetson);
}

TEST(Board, ClocksAreLockedOnlyIfTheGpuAndEveryOnlineCpuAre) {
  const TempFolder root;
  write_range(root, "/sys/class/devfreq/15340000.vic/", "1", "2");
  EXPECT_EQ(read_board(root.path()).clocks_locked, std::nullopt);
  write_range(root, "/sys/class/devfreq/17000000.gpu/", "306000000\n", "1300500000\n");
  EXPECT_EQ(read_board(root.path()).clocks_locked, false);
  write_range(root, "/sys/class/devfreq/17000000.gpu/", "1300500000\n", "1300500000\n");
  write_range(root, "/sys/devices/system/cpu/cpu0/cpufreq/scaling_", "2201600", "2201600");
  write_range(root, "/sys/devices/system/cpu/cpu1/cpufreq/scaling_", "115200", "2201600");
  EXPECT_EQ(read_board(root.path()).clocks_locked, false);
  root.write("/sys/devices/system/cpu/cpu1/online", "0\n");
  EXPECT_EQ(read_board(root.path()).clocks_locked, true);
}

TEST(Board, AContainerKnowsAJetsonByItsKernelAndGuessesNothingElse) {
  const TempFolder root;
  root.write("/var/lib/nvpmodel/status", "pmode:");
  EXPECT_FALSE(read_board(root.path()).is_jetson);
  root.write("/proc/sys/kernel/osrelease", "5.15.148-tegra\n");
  const Board board = read_board(root.path());
  EXPECT_TRUE(board.is_jetson);
  EXPECT_FALSE(board.model || board.soc || board.l4t || board.power_mode);
}

TEST(Board, JetpackVersions) {
  EXPECT_EQ(jetpack_of("32.7.6"), "4.6.6");
  EXPECT_EQ(jetpack_of("36.5.2"), "6.x");
  EXPECT_EQ(jetpack_of("28.2.0"), std::nullopt);
  EXPECT_EQ(parse_l4t("garbage"), std::nullopt);
}

TEST(NoGpu, AJetsonAlwaysGetsItsOwnRemedy) {
  Board jetson;
  jetson.is_jetson = true;
  for (const NoGpu cause : {NoGpu::BuiltWithoutCuda, NoGpu::NoDriver, NoGpu::OldDriver,
                            NoGpu::NoDevice, NoGpu::Unusable}) {
    const Error error = no_gpu_error(cause, "", jetson);
    EXPECT_EQ(error.exit(), Exit::CannotRun);
    for (const char* remedy : {"nvidia-jetpack", "video group", "--runtime nvidia"}) {
      EXPECT_TRUE(contains(error.what(), remedy));
      EXPECT_FALSE(contains(no_gpu_error(cause, "", Board{}).what(), remedy));
    }
  }
}

}  // namespace
}  // namespace jx
