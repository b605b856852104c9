#include "commands/trace/users_line.hpp"

#include <dlfcn.h>
#include <link.h>

#include "base/os/program.hpp"
#include "base/os/temp_folder.hpp"
#include "base/text.hpp"
#include "commands/trace/cupti_access.hpp"
#include "commands/trace/privacy.hpp"
#include "core/model/symbols.hpp"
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
  return SiteResolver().resolve(site);
}

Site in_python(const std::vector<PythonFrame>& frames, const std::string& module = "/no/python") {
  Site site;
  site.python_frames = frames;
  site.frames = {{module, 1, ""}};
  return site;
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
  EXPECT_EQ(short_name(site.function) + " in " + site.module,
            "Filter::process in libgstmyfilter.so");
  EXPECT_EQ(site.file, "");
}

TEST(UsersLine, AComponentInRossContainerIsTheUsersAndAnOptionNamesOthers) {
  Site site;
  site.frames = {{"/usr/lib/libcuda.so.1", 1, ""},
                 {"/usr/lib/libjetson-inference.so", 1, "detect"},
                 {"/opt/ros/humble/lib/librclcpp.so", 1, "publish"},
                 {"/opt/ros/humble/lib/libtensorrt_yolox.so", 1, "on_image"},
                 {"/opt/ros/humble/lib/librclcpp.so", 2, "spin"},
                 {"/opt/ros/humble/lib/rclcpp_components/component_container", 1, "main"}};
  EXPECT_EQ(resolved(site).function, "on_image");
  EXPECT_EQ(SiteResolver({"jetson-inference"}).resolve(site).function, "detect");
}

TEST(UsersLine, AStrippedProgramsCallersAreKeptApart) {
  EXPECT_NE(resolved_under_cuda({{"/no/app", 1, ""}, {"/no/app", 2, ""}}).function,
            resolved_under_cuda({{"/no/app", 1, ""}, {"/no/app", 3, ""}}).function);
}

TEST(UsersLine, APythonLineGetsItsTextAndItsPackage) {
  const TempFolder folder;
  const std::string file = folder.write("/app.py", "\xef\xbb\xbfx = y.cpu()\r\n");
  const Site site =
      resolved(in_python({{file, 1, "main"}}, "/v/lib/site-packages/torch/lib/libc10_cuda.so"));
  EXPECT_EQ(site.file + " " + site.text + " " + site.library, "app.py x = y.cpu() torch");
}

TEST(UsersLine, ACompiledFunctionIsBilledToItsCallerAndAGraphBreakToItsOwnLine) {
  const TempFolder folder;
  const std::string generated =
      folder.write("/cache/ab/c.py", "def call(args):\n  u0 = buf3.item()");
  const std::string torch = "/v/site-packages/torch/";
  const PythonFrame wrapper{torch + "_dynamo/eval_frame.py", 1, "compile_wrapper"};
  const Site site = resolved(in_python({{generated, 2, "call"},
                                        {torch + "_inductor/output_code.py", 1, "__call__"},
                                        wrapper,
                                        {"/app.py", 7, "count"},
                                        wrapper,
                                        {"/app.py", 16, "<module>"}}));
  EXPECT_EQ(std::to_string(site.line) + " " + site.generated, "16 u0 = buf3.item()");
  EXPECT_EQ(
      resolved(in_python({{"/app.py", 9, "count"}, wrapper, {"/app.py", 16, "<module>"}})).line,
      9U);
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
  EXPECT_EQ(resolved(in_python({{file, 1, "main"}})).text, "torch.load('~/m.pt').cuda()");
}

TEST(Preflight, FromCuda13TheProfilingNodesStandInForRoot) {
  const TempFolder root;
  Board board;
  board.is_jetson = true;
  const auto needs_root = [&] {
    return fails(Exit::CannotRun, "sudo", [&] { require_cupti({board, false, {}, root.path()}); });
  };
  board.l4t = "38.2.0";
  EXPECT_TRUE(needs_root());
  root.write("/dev/nvgpu/igpu0/prof-dev", "");
  EXPECT_FALSE(needs_root());
  board.l4t = "36.4.3";
  EXPECT_TRUE(needs_root());
}

TEST(Preflight, TheRemedyForARefusalFitsWhoAsks) {
  CuptiUser user{{}, false, {"trace"}};
  const auto says = [&](const char* words) {
    return static_cast<bool>(
        fails(Exit::CannotRun, words, [&] { throw_cupti_refusal("35", user); }));
  };
  EXPECT_TRUE(says("sudo -E env") && says("--inject proxy") && !says("debug"));
  user.is_root = true;
  EXPECT_TRUE(says("--cap-add SYS_ADMIN") && !says("sudo"));
  user.board.is_jetson = true;
  user.board.l4t = "38.2.0";
  EXPECT_TRUE(says("--runtime nvidia --privileged") && !says("sudo"));
  user.is_root = false;
  EXPECT_TRUE(says("usermod -aG debug"));
  user.board.l4t = "36.4.3";
  EXPECT_TRUE(says("sudo -E env") && !says("debug"));
}

// This stays last, since it renames the rest of the file.
TEST(UsersLine, RossHeadersAreALibrarysAndAWorkspaceBesideThemIsNot) {
#line 7 "/opt/ros/humble/include/image_transport/publisher.hpp"
  const NativeFrame header = frame_of_caller();
#line 5 "/opt/ros/overlay_ws/src/detector.cpp"
  const NativeFrame own = frame_of_caller();
  EXPECT_EQ(resolved_under_cuda({header, own}).line, 5U);
}

}  // namespace
}  // namespace jx
