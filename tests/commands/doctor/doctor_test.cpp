#include "commands/doctor/doctor.hpp"

#include <sys/stat.h>

#include "base/os/temp_folder.hpp"
#include "commands/doctor/proof.hpp"
#include "core/model/target.hpp"
#include "output/render/doctor_text.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

GpuProbes probes_of(Target target) {
  return {[target] {
            return GpuDescription{"A GPU", "10.2", "10.2", traits_of(target)};
          },
          [](const std::string&, Way) { return "it was tried"; }, [](MachineState&) {}, "10.2"};
}

std::string text_of(const GpuProbes& probes) {
  const TempFolder root;
  root.write("/etc/nv_tegra_release", "# R32 (release), REVISION: 7.6");
  Page page(false);
  write_doctor(page, examine(SystemFiles(root.path()), probes));
  return page.text();
}

TEST(Doctor, StrategiesAndWarningsFollowTheAttributes) {
  const std::string nano = text_of(probes_of(Target::Nano));
  EXPECT_TRUE(contains(nano, "pageable, pinned, mapped, managed, managed-attach\n"));
  EXPECT_TRUE(contains(nano, "not registered: the GPU cannot register"));
  EXPECT_TRUE(contains(nano, "By rule, not measured: This GPU has no cache coherency"));
  EXPECT_TRUE(contains(nano, "works: it was tried, through CUPTI and the proxy"));
  const std::string thor = text_of(probes_of(Target::Thor));
  EXPECT_TRUE(contains(thor, "managed-prefetch, registered,"));
  EXPECT_FALSE(contains(thor, "not system"));
  EXPECT_FALSE(contains(thor, "By rule"));
}

TEST(Doctor, ARefusalBecomesACauseAndARemedyThatNameNoUser) {
  GpuProbes probes = probes_of(Target::Orin);
  probes.prove = [](const std::string& command, Way) -> std::string {
    if (command == "trace") return "it was tried";
    throw Error(Exit::CannotRun, "no /home/alice/a.so. Build again");
  };
  const DoctorReport report = examine(SystemFiles("/nowhere"), probes);
  EXPECT_EQ(report.results[1].status, Works::Yes);
  EXPECT_EQ(report.results[2].status, Works::No);
  EXPECT_EQ(report.results[2].reason, "no ~/a.so");
  EXPECT_EQ(report.findings.front().id, "no-check");
  EXPECT_EQ(report.findings.front().advice, "Build again.");
  EXPECT_TRUE(report.complete);
}

TEST(Doctor, OneWayInIsEnoughAndTheOthersRemedyIsGivenOnce) {
  GpuProbes probes = probes_of(Target::Orin);
  probes.prove = [](const std::string& /*command*/, Way way) -> std::string {
    if (way == Way::Proxy) return "it was tried";
    throw Error(Exit::CannotRun, "it needs root. Use sudo");
  };
  const DoctorReport report = examine(SystemFiles("/nowhere"), probes);
  std::map<std::string, Works> rows;
  for (const Capability& row : report.results) rows[row.id] = row.status;
  for (const std::string command : {"trace", "check"}) {
    EXPECT_EQ(rows.at(command), Works::Yes);
    EXPECT_EQ(rows.at(command + "/proxy"), Works::Yes);
    EXPECT_EQ(rows.at(command + "/cupti"), Works::No);
  }
  const auto is_of_root = [](const Finding& finding) { return finding.advice == "Use sudo."; };
  ASSERT_EQ(std::count_if(report.findings.begin(), report.findings.end(), is_of_root), 1);
  const Finding& finding =
      *std::find_if(report.findings.begin(), report.findings.end(), is_of_root);
  EXPECT_EQ(finding.id, "no-cupti");
  EXPECT_EQ(finding.severity, Severity::Info);
}

TEST(Doctor, AnInterruptProvesNothing) {
  GpuProbes probes = probes_of(Target::Orin);
  probes.describe = []() -> GpuDescription { throw Error(Exit::NoVerdict, "interrupted"); };
  const DoctorReport report = examine(SystemFiles("/nowhere"), probes);
  EXPECT_FALSE(report.complete);
  for (const Capability& row : report.results) EXPECT_EQ(row.status, Works::Unknown);
}

/// `script` stands in for jetson-xfer, and gets the report's path as $3.
std::string prove_with(const std::string& command, const std::string& script) {
  const TempFolder folder;
  const std::string path = folder.write("/program", "#!/bin/sh\n" + script);
  ::chmod(path.c_str(), 0700);
  return prove(path, command, Way::Proxy, 0);
}

std::string reporting(const std::string& row) {
  return R"(echo '{"findings": [], "results": [)" + row + R"(]}' > "$3";)";
}

TEST(Proof, NeedsTheWaitOrTheRaceThatWasPlanted) {
  const std::string waited = reporting(R"({"bytes": 65536, "wait_us": 40000})");
  const std::string raced = reporting(R"({"finding": "host-read-in-flight"})");
  EXPECT_TRUE(contains(prove_with("trace", waited), "saw"));
  EXPECT_TRUE(contains(prove_with("check", raced + "exit 1"), "caught"));
  for (const auto& failure : std::vector<std::array<std::string, 3>>{
           {"trace", reporting(R"({"bytes": 65536, "wait_us": 0})"), "did not see"},
           {"check", reporting(""), "missed the race"},
           {"trace", waited + "echo 'jetson-xfer: no kernel image' >&2; exit 5", "No kernel image"},
           {"trace", "echo noise; echo 'jetson-xfer: CUPTI refused' >&2; exit 3", "CUPTI refused"},
           {"check", "kill -9 $$", "signal 9"},
           {"check", "exit 4", "exited 4"},
           {"check", "echo '{' > \"$3\"", "cannot be read"}}) {
    EXPECT_TRUE(fails(Exit::CannotRun, failure[2], [&] { prove_with(failure[0], failure[1]); }));
  }
}

}  // namespace
}  // namespace jx
