#include "base/os/files.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "base/os/memory.hpp"
#include "base/os/temp_folder.hpp"
#include "base/units.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

TEST(Files, ASourceThatHasMovedIsFoundByItsLongestEnding) {
  const TempFolder folder;
  const std::string in_place = folder.write("/a.cu", "");
  const std::string moved = folder.write("/src/a.cu", "");
  EXPECT_EQ(locate_source("/gone/src/a.cu"), "/gone/src/a.cu");
  ::setenv("JETSON_XFER_SOURCE", folder.path().c_str(), 1);
  EXPECT_EQ(locate_source("/gone/src/a.cu"), moved);
  EXPECT_EQ(locate_source("/gone/src/b.cu"), "/gone/src/b.cu");
  EXPECT_EQ(locate_source(in_place), in_place);
  ::unsetenv("JETSON_XFER_SOURCE");
}

TEST(Files, AProbeChangesNothing) {
  const TempFolder folder;
  const std::string old = folder.write("/old.json", "kept");
  probe_output(old);
  probe_output(folder.path() + "/new.json");
  EXPECT_EQ(list_directory(folder.path()), std::vector<std::string>{"old.json"});
  EXPECT_EQ(read_input(old, 100), "kept");
  EXPECT_REFUSED(probe_output(folder.path()), "is a directory");
  EXPECT_REFUSED(probe_output(folder.path() + "/no/new.json"), "No such file");
  EXPECT_REFUSED(probe_output(folder.path() + "/" + std::string(300, 'a')), "too long");
}

TEST(Files, AWriteThatFailsHalfWayLeavesTheOldFile) {
  const TempFolder folder;
  const std::string path = folder.write("/report.json", "kept");
  rlimit before{};
  ::getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  ::setrlimit(RLIMIT_FSIZE, &small);
  const auto failed =
      fails(Exit::RunFailed, "report.json", [&] { write_output(path, std::string(1000, 'x')); });
  ::setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_TRUE(failed);
  EXPECT_EQ(read_input(path, 1000), "kept");
  EXPECT_EQ(list_directory(folder.path()).size(), 1U);
}

TEST(Files, WritingGoesThroughALink) {
  const TempFolder folder;
  const std::string target = folder.write("/target", "old");
  const std::string link = folder.path() + "/link";
  ASSERT_EQ(::symlink(target.c_str(), link.c_str()), 0);
  write_output(link, "new");
  EXPECT_EQ(read_input(target, 100), "new");
  EXPECT_TRUE(same_file(link, folder.path() + "/./target"));
}

TEST(Files, EndlessInputStopsAtTheLimit) {
  EXPECT_REFUSED(read_input("/dev/zero", kMiB), "limit of 1.0 MiB");
}

TEST(Files, APathInAReportNamesNoUser) {
  const TempFolder folder;
  const std::string photo = folder.write("/alice/shots/a.jpg", "");
  const std::string elsewhere = folder.write("/usb/alice/b.jpg", "");
  ::setenv("HOME", (folder.path() + "/alice").c_str(), 1);
  EXPECT_EQ(anonymous_path(photo), "~/shots/a.jpg");
  EXPECT_EQ(expand_home(anonymous_path(photo)), photo);
  EXPECT_EQ(anonymous_path(elsewhere), "b.jpg");
}

TEST(Memory, AContainersLimitCounts) {
  const TempFolder root;
  EXPECT_FALSE(available_host_bytes(root.path()));
  root.write("/proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    4096 kB\n");
  root.write("/sys/fs/cgroup/memory.max", "max\n");
  EXPECT_EQ(available_host_bytes(root.path()), 4 * kMiB);
  root.write("/sys/fs/cgroup/memory.max", "3000\n");
  root.write("/sys/fs/cgroup/memory.stat", "anon 1000\nfile 1900\n");
  EXPECT_EQ(available_host_bytes(root.path()), 2000U);
}

}  // namespace
}  // namespace jx
