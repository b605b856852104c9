#include <benchmark/benchmark.h>

#include "base/error.hpp"
#include "base/os/cores.hpp"
#include "base/os/terminal.hpp"
#include "gpu/cuda/device.hpp"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return static_cast<int>(jx::Exit::BadInput);
  }
  try {
    jx::select_device(0, jx::WaitPolicy::Spin);
    jx::hold_thread_on(jx::current_core());
    benchmark::AddCustomContext("gpu", jx::describe_current_device().name);
    benchmark::RunSpecifiedBenchmarks();
  } catch (const jx::Error& error) {
    jx::say(error.what());
    return static_cast<int>(error.exit());
  }
  return 0;
}
