#include "base/format.hpp"
#include "cli/commands.hpp"
#include "commands/bench/jobs.hpp"
#include "commands/check/guard_trial.hpp"
#include "commands/doctor/proof.hpp"
#include "commands/scenario/performance.hpp"
#include "commands/sweep/sweep_run.hpp"
#include "commands/trace/cost_job.hpp"
#include "commands/trace/cupti_access.hpp"
#include "gpu/cuda_cost_timer.hpp"
#include "gpu/open_gpu.hpp"
#include "gpu/specimen.hpp"

namespace jx {
namespace {

constexpr const char* kDescribeJob = "describe-gpu";
constexpr const char* kAskDriverJob = "ask-driver";
constexpr const char* kTryCuptiJob = "try-cupti";
constexpr double kLongestAnswerUs = 60e6;

GpuDescription describe_gpu(const int& device, const OpenGpu& open, const ActivityListener& tell) {
  tell("opening the GPU");
  return open(device, WaitPolicy::Spin)->describe();
}

template <class Request, class Open, class Result, class Opener>
Exit serve(Result (*job)(const Request&, const Open&, const ActivityListener&), Opener open) {
  return serve_parent([&](const std::string& request, const ActivityListener& tell) {
    return to_json(job(Json::parse(request).as<Request>(), open, tell)).dump_line();
  });
}

GpuDescription ask_of_gpu(const char* job, int device) {
  return ask_worker(job, to_json(device), kLongestAnswerUs, [](const std::string&) {})
      .as<GpuDescription>();
}

}  // namespace

GpuDescription describe_gpu_in_worker(int device) {
  return ask_of_gpu(kDescribeJob, device);
}

GpuDescription describe_gpu_by_driver_in_worker(std::uint32_t device) {
  return ask_of_gpu(kAskDriverJob, static_cast<int>(device));
}

bool cupti_works_in_worker() {
  return ask_worker(kTryCuptiJob, to_json(0), kLongestAnswerUs, [](const std::string&) {})
      .as<bool>();
}

Exit run_as_worker(const std::string& job) {
  if (job == kPrepareJob) return serve(prepare_bench, open_gpu);
  if (job == kRunJob) return serve(run_bench_once, open_gpu);
  if (job == kSweepPrepareJob) return serve(prepare_sweep, open_gpu);
  if (job == kSweepRunJob) return serve(run_sweep_once, open_gpu);
  if (job == kDescribeJob) return serve(describe_gpu, open_gpu);
  if (job == kAskDriverJob) {
    return serve_parent([](const std::string& device, const ActivityListener& /*tell*/) {
      return to_json(describe_gpu_by_driver(Json::parse(device).as<int>())).dump_line();
    });
  }
  if (job == kTryCuptiJob) {
    return serve_parent([](const std::string& /*request*/, const ActivityListener& /*tell*/) {
      return to_json(try_cupti()).dump_line();
    });
  }
  if (job == kTryGuardJob) {
    return serve_parent([](const std::string& memory, const ActivityListener& /*tell*/) {
      return to_json(gpu_ignores_protection(Json::parse(memory).as<MemoryKind>())).dump_line();
    });
  }
  if (job == kPerformJob) return serve(perform_variant, open_script_device);
  if (job == kCostJob) return serve(time_costs, open_cost_timer);
  if (job == kTwinJob) {
    serve_as_twin(open_cost_timer);
    return Exit::Ok;
  }
  if (const auto device = specimen_device(job)) {
    run_specimen(*device);
    return Exit::Ok;
  }
  throw InputError(strf("unknown job '{}'", job));
}

}  // namespace jx
