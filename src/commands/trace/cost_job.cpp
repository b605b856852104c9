#include "commands/trace/cost_job.hpp"

#include <sched.h>

#include "base/os/clock.hpp"
#include "base/os/forked_server.hpp"
#include "base/os/program.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "commands/trace/privacy.hpp"
#include "commands/trace/records_folder.hpp"
#include "core/model/injection.hpp"

namespace jx {
namespace {

/// A worker that is killed takes a little longer to give the GPU back.
constexpr double kLongestJobUs = 1.8e6;
constexpr double kCallsUs = 80e3;
constexpr double kCopiesUs = 120e3;
constexpr std::size_t kFewestRounds = 3;
constexpr std::size_t kMostRounds = 25;

struct Turn {
  int device = 0;
  int core = 0;
};

void map_json(Json& json, Turn& turn) {
  json.field("device", turn.device);
  json.field("core", turn.core);
}

/// Threads that start later would inherit the core, so this comes after CUDA has started its own.
void move_to_core(int core) {
  cpu_set_t cores{};
  CPU_SET(static_cast<std::size_t>(core), &cores);
  ::sched_setaffinity(0, sizeof cores, &cores);
}

/// The first round only warms up, and is dropped.
template <class Round>
auto rounds_for(double us, Round round) {
  round();
  std::vector<decltype(round())> rounds;
  for (const double end_us = now_us() + us;
       rounds.size() < kFewestRounds || (rounds.size() < kMostRounds && now_us() < end_us);) {
    rounds.push_back(round());
  }
  return rounds;
}

TracerCosts time_calls_by_turns(CostTimer& timer, ForkedServer& twin, const std::string& turn) {
  const auto rounds = rounds_for(kCallsUs, [&] {
    return TracerCosts{timer.time_calls(), Json::parse(twin.ask(turn)).as<CallCosts>()};
  });
  TracerCosts costs;
  for (const auto& named : kCallCosts) {
    const auto cost = named.second;
    costs.untraced.*cost =
        median(gather(rounds, [&](const TracerCosts& one) { return one.untraced.*cost; }));
    // The two halves of a round had the host at one speed.
    costs.traced.*cost = costs.untraced.*cost * median(gather(rounds, [&](const TracerCosts& one) {
                           return one.traced.*cost / std::max(one.untraced.*cost, 1e-3);
                         }));
  }
  return costs;
}

CopyCost time_copy_for(double us, CostTimer& timer, CopyCost copy) {
  const auto rounds = rounds_for(us, [&] { return timer.time_copy(copy.direction, copy.bytes); });
  for (const auto cost : {&CopyCost::pageable_us, &CopyCost::pinned_us, &CopyCost::pageable_cpu_us,
                          &CopyCost::pinned_cpu_us}) {
    copy.*cost = median(gather(rounds, [&](const CopyCost& one) { return one.*cost; }));
  }
  return copy;
}

/// Nearly all of the twin's launches are of the kernel that does next to nothing.
void add_recorded(const RecordsFolder& folder, TracerCosts& costs) {
  std::vector<double> launches_us;
  std::vector<double> kernels_us;
  const auto add = [](const auto& record, bool counts, std::vector<double>& all_us) {
    if (counts) all_us.push_back(static_cast<double>(record.length_ns) / 1e3);
  };
  for (const std::string& name : list_directory(folder.path())) {
    if (!starts_with(name, injection::kRecordsPrefix)) continue;
    RecordSplitter().add(read_input(folder.path_of(name), kGiB), [&](const RawRecord& record) {
      if (record.tag() == Tag::Calls) {
        record.for_each_row<Call>(
            [&](const Call& call) { add(call, call.kind == CallKind::Launch, launches_us); });
      } else if (record.tag() == Tag::Works) {
        record.for_each_row<Work>(
            [&](const Work& work) { add(work, work.kind == WorkKind::Kernel, kernels_us); });
      }
    });
  }
  if (launches_us.empty() || kernels_us.empty())
    throw Error(Exit::RunFailed, "the tracer recorded nothing of our own calls");
  costs.recorded_launch_us = median(launches_us);
  costs.recorded_kernel_us = median(kernels_us);
}

}  // namespace

void map_json(Json& json, CostRequest& request) {
  json.field("wanted", request.wanted);
  json.field("device", request.device);
  json.field("twins_variables", request.twins_variables);
}

MeasuredCosts measure_costs(const WantedCosts& wanted, int device, const TraceRequest& request) {
  const double start_us = now_us();
  MeasuredCosts costs;
  try {
    LiveRecording unused(std::nullopt);
    const RecordsFolder folder(request.config, unused);
    CostRequest job{wanted, device, {}};
    for (const auto& variable : environment_for(request, folder))
      job.twins_variables.push_back(variable.first + "=" + variable.second);
    costs = ask_worker(kCostJob, to_json(job), kLongestJobUs, [](const std::string&) {
            }).as<MeasuredCosts>();
    if (costs.calls) add_recorded(folder, *costs.calls);
  } catch (const Error& error) {
    costs = {};
    costs.failure = now_us() - start_us > kLongestJobUs ? "that would have taken over two seconds."
                                                        : without_names(trim(error.what()));
  }
  costs.took_us = now_us() - start_us;
  return costs;
}

/// It tells of no activity, since the limit on a worker's silence is what bounds its time.
MeasuredCosts time_costs(const CostRequest& request, const OpenCostTimer& open,
                         const ActivityListener& /*tell*/) {
  const Turn turn{request.device, ::sched_getcpu()};
  const std::string turn_line = to_json(turn).dump_line();
  std::optional<ForkedServer> twin;
  if (request.wanted.calls) {
    twin.emplace(std::vector<std::string>{own_path(), "--worker", kTwinJob},
                 request.twins_variables);
    twin->send(turn_line);  // The two start CUDA side by side.
  }
  const std::unique_ptr<CostTimer> timer = open(request.device);
  MeasuredCosts costs;
  if (twin) twin->receive();
  move_to_core(turn.core);
  if (twin) costs.calls = time_calls_by_turns(*timer, *twin, turn_line);
  for (const CopyCost& copy : request.wanted.copies) {
    costs.copies.push_back(
        time_copy_for(kCopiesUs / static_cast<double>(request.wanted.copies.size()), *timer, copy));
  }
  return costs;
}

void serve_as_twin(const OpenCostTimer& open) {
  std::unique_ptr<CostTimer> timer;
  ForkedServer::serve([&](const std::string& request) {
    const auto turn = Json::parse(request).as<Turn>();
    if (timer) {
      move_to_core(turn.core);
    } else {
      timer = open(turn.device);
    }
    return to_json(timer->time_calls()).dump_line();
  });
}

}  // namespace jx
