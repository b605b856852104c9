#include "commands/trace/users_line.hpp"

#include <dlfcn.h>
#include <link.h>

#include "base/os/program.hpp"
#include "base/os/temp_folder.hpp"
#include "base/text.hpp"
#include "commands/trace/preflight.hpp"
#include "commands/trace/privacy.hpp"
#include "commands/trace/source_lookup.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

__attribute__((noinline)) NativeFrame frame_of_caller() {
  void* address = __builtin_return_address(0);
  Dl_info info{};
  link_map* map = nullptr;
  ::dladdr1(address, &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
  return {own_path(), reinterpret_cast<std::uintptr_t>(address) - 1 - map->l_addr, ""};
}

Site resolved(const Site& site) {
  std::vector<ProcessRecording> processes(1);
  processes[0].sites.push_back(site);
  resolve_sites(processes);
  return processes[0].sites.back();
}

Site resolved_under_cuda(std::vector<NativeFrame> frames) {
  Site site;
  site.frames = {{"/opt/libjetson-xfer-inject.so", 1, ""}, {"/usr/lib/libcuda.so.1", 1, ""}};
  site.frames.insert(site.frames.end(), frames.begin(), frames.end());
  return resolved(site);
}

TEST(UsersLine, IsTheFirstFrameOutsideTheFrameworks) {
  const NativeFrame here = frame_of_caller();
  const Site site = resolved_under_cuda(
      {{"/usr/lib/libnvinfer.so.8", 1, ""}, {"/usr/lib/libjetson-inference.so", 1, ""}, here});
  EXPECT_TRUE(ends_with(site.file, "users_line_test.cpp")) << site.file;
  EXPECT_EQ(site.text, "const NativeFrame here = frame_of_caller();");
  EXPECT_EQ(site.library, "libnvinfer");
  EXPECT_TRUE(site.frames.empty());
}

TEST(UsersLine, APluginWithNoDebugInformationIsNamedByItsFunction) {
  const Site site = resolved_under_cuda({{"/no/libgstmyfilter.so", 1, ""},
                                         {"/no/libgstmyfilter.so", 2, "cudaMemcpy"},
                                         {"/no/libgstmyfilter.so", 3, "_ZN6Filter7processEi"},
                                         {"/usr/lib/libgstbase-1.0.so.0", 1, ""},
                                         frame_of_caller()});
  EXPECT_EQ(site.function + " in " + site.module, "Filter::process in libgstmyfilter.so");
  EXPECT_EQ(site.file, "");
}

TEST(UsersLine, AStrippedProgramsCallersAreKeptApart) {
  EXPECT_NE(resolved_under_cuda({{"/no/app", 1, ""}, {"/no/app", 2, ""}}).function,
            resolved_under_cuda({{"/no/app", 1, ""}, {"/no/app", 3, ""}}).function);
}

TEST(UsersLine, APythonLineGetsItsTextAndItsPackage) {
  const TempFolder folder;
  const std::string file = folder.write("/app.py", "\xef\xbb\xbfx = y.cpu()\r\n");
  const Site site = resolved(
      {true, file, 1, "", "", "", "", {{"/v/lib/site-packages/torch/lib/libc10_cuda.so", 1, ""}}});
  EXPECT_EQ(site.file + " " + site.text + " " + site.library, "app.py x = y.cpu() torch");
}

TEST(ShortName, KeepsWhatTellsKernelsApart) {
  EXPECT_EQ(short_name("_ZN2at6native12_GLOBAL__N_119upsample_bilinear2dIffEEviT0_"),
            "upsample_bilinear2d");
  EXPECT_EQ(short_name("YUVToRGB"), "YUVToRGB");
}

TEST(Privacy, AReportNamesNoUserAndNoAddress) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"/media/alice/usb/app.py", "~/usb/app.py"},
      {"/home/alice", "~"},
      {"--to=10.0.0.2:5000", "--to=ADDRESS"},
      {"rtsp://me:secret@camera/1?a=b", "ADDRESS"},
      {"alice-nano.local:8554", "ADDRESS"},
      {"filesrc location=\"/home/bob/a.mp4\" ! sink", "filesrc location=\"~/a.mp4\" ! sink"},
      {"/dev/video0", "/dev/video0"},
      {"y = (a@b.T).cpu() * 1.5", "y = (a@b.T).cpu() * 1.5"}};
  for (const auto& word : cases) EXPECT_EQ(anonymous_command({word.first}).at(0), word.second);
  const TempFolder folder;
  const std::string file = folder.write("/app.py", "torch.load('/home/alice/m.pt').cuda()");
  EXPECT_EQ(resolved({true, file, 1, "", "", "", "", {}}).text, "torch.load('~/m.pt').cuda()");
}

TEST(Preflight, FromCuda13TheProfilingNodesStandInForRoot) {
  const TempFolder root;
  Board board;
  board.is_jetson = true;
  const auto needs_root = [&] {
    return fails(Exit::CannotRun, "sudo",
                 [&] { require_permission(board, false, {}, root.path()); });
  };
  board.l4t = "38.2.0";
  EXPECT_TRUE(needs_root());
  root.write("/dev/nvgpu/igpu0/prof-dev", "");
  EXPECT_FALSE(needs_root());
  board.l4t = "36.4.3";
  EXPECT_TRUE(needs_root());
}

}  // namespace
}  // namespace jx
