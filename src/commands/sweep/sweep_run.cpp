#include "commands/sweep/sweep_run.hpp"

#include "base/format.hpp"
#include "base/os/cache.hpp"
#include "base/os/memory.hpp"
#include "base/sorting.hpp"
#include "commands/bench/turns.hpp"
#include "core/workload/pattern.hpp"

namespace jx {
namespace {

constexpr int kMostWarmUpTransfers = 3;
constexpr std::size_t kFewestTransfers = 2;
constexpr std::size_t kMostTransfers = 12;

class Sweeper {
 public:
  Sweeper(Gpu& gpu, const SweepRequest& request, const RunHooks& hooks)
      : gpu_(gpu),
        request_(request),
        hooks_(hooks),
        turn_us_(request.config.run_us /
                 static_cast<double>(request.points.size() * request.config.directions.size())) {}

  SweepRunResult run() {
    Random random(static_cast<std::uint64_t>(request_.run_index));
    std::vector<SweepPoint> points = shuffled(request_.points, random);
    sort_by(points, [](const SweepPoint& point) {
      return std::make_pair(strategy_lingers(point.strategy), point.bytes);
    });
    SweepRunResult result;
    for (const SweepPoint& point : points) {
      hooks_.tell(strf("timing {} at {}", point.strategy, size_phrase(point.bytes)));
      std::unique_ptr<Link> link;
      for (const Direction direction : request_.config.directions) {
        if (hooks_.interrupted()) return result;
        result.samples.push_back({point, direction});
        take_turn(link, result.samples.back());
      }
    }
    result.complete = true;
    return result;
  }

 private:
  struct Transfer {
    double alone_us;
    double with_cpu_us;
  };

  void take_turn(std::unique_ptr<Link>& link, SweepSamples& samples) {
    const auto fail = [&](RowStatus status, const char* reason) {
      samples.status = status;
      samples.reason = reason;
      link.reset();
    };
    try {
      if (!link) link = gpu_.open_link(samples.point.strategy, samples.point.bytes);
      repeat(*link, samples);
    } catch (const Error& error) {
      fail(error.exit() == Exit::Against ? RowStatus::WrongData : RowStatus::Failed, error.what());
    } catch (const std::bad_alloc&) {
      fail(RowStatus::Failed, "out of memory");
    }
  }

  void repeat(Link& link, SweepSamples& samples) {
    const auto transfer = [&] {
      const std::size_t bytes = samples.point.bytes;
      return samples.direction == Direction::ToHost ? time_download(link, bytes)
                                                    : time_upload(link, bytes);
    };
    double end_us = hooks_.now_us() + turn_us_ / 4;
    for (int i = 0; i == 0 || (i < kMostWarmUpTransfers && hooks_.now_us() < end_us); ++i) {
      transfer();
    }
    end_us = hooks_.now_us() + turn_us_ * 3 / 4;
    while (samples.alone_us.size() < kFewestTransfers ||
           (samples.alone_us.size() < kMostTransfers && hooks_.now_us() < end_us)) {
      const Transfer timed = transfer();
      samples.alone_us.push_back(timed.alone_us);
      samples.with_cpu_us.push_back(timed.with_cpu_us);
    }
  }

  Transfer time_download(Link& link, std::size_t bytes) {
    link.fill_device(++seed_);
    const double start_us = hooks_.now_us();
    link.to_host();
    const double delivered_us = hooks_.now_us();
    const bool is_right = holds_pattern(link.host_data(), bytes, seed_);
    const double read_us = hooks_.now_us();
    if (!is_right) throw Error(Exit::Against, "the CPU did not read what the GPU had written");
    evict_from_cpu_caches(link.host_data(), bytes);  // Cached data could halve the next rate.
    return {delivered_us - start_us, read_us - start_us};
  }

  /// What the CPU has just written is still in its cache, where the GPU is slower to get at it.
  /// That is part of the cost of writing, so the upload alone is timed on other data, which is
  /// flushed.
  Transfer time_upload(Link& link, std::size_t bytes) {
    const auto write = [&] {
      link.reclaim();
      write_pattern(link.host_data(), bytes, ++seed_);
    };
    const auto upload_ends_us = [&] {
      link.to_device();
      const double end_us = hooks_.now_us();
      if (link.device_holds(seed_)) return end_us;
      throw Error(Exit::Against, "the GPU did not read what the CPU had written");
    };
    write();
    evict_from_cpu_caches(link.host_data(), bytes);
    const double flushed_us = hooks_.now_us();
    const double alone_us = upload_ends_us() - flushed_us;
    const double start_us = hooks_.now_us();
    write();
    return {alone_us, upload_ends_us() - start_us};
  }

  Gpu& gpu_;
  const SweepRequest& request_;
  const RunHooks& hooks_;
  double turn_us_;
  std::uint32_t seed_ = 0;
};

}  // namespace

void map_json(Json& json, SweepPreparation& preparation) {
  json.field("gpu", preparation.gpu);
  json.field("free_device_bytes", preparation.free_device_bytes);
  json.field("free_host_bytes", preparation.free_host_bytes);
}

void map_json(Json& json, SweepPoint& point) {
  json.field("strategy", point.strategy);
  json.field("bytes", point.bytes);
}

void map_json(Json& json, SweepRequest& request) {
  json.field("config", request.config);
  json.field("points", request.points);
  json.field("run_index", request.run_index);
}

void map_json(Json& json, SweepSamples& samples) {
  json.field("point", samples.point);
  json.field("direction", samples.direction);
  json.field("status", samples.status);
  json.field("reason", samples.reason);
  json.field("alone_us", samples.alone_us);
  json.field("with_cpu_us", samples.with_cpu_us);
}

void map_json(Json& json, SweepRunResult& run) {
  json.field("samples", run.samples);
  json.field("complete", run.complete);
}

SweepPreparation prepare_sweep(const SweepRequest& request, const OpenGpu& open_gpu,
                               const ActivityListener& tell) {
  tell("opening the GPU");
  const std::unique_ptr<Gpu> gpu = open_gpu(request.config.device, request.config.wait);
  return {gpu->describe(), gpu->free_bytes(), available_host_bytes()};
}

SweepRunResult run_sweep_once(const SweepRequest& request, const OpenGpu& open_gpu,
                              const ActivityListener& tell) {
  tell("opening the GPU");
  RunHooks hooks;
  hooks.tell = tell;
  return measure_sweep(*open_gpu(request.config.device, request.config.wait), request, hooks);
}

SweepRunResult measure_sweep(Gpu& gpu, const SweepRequest& request, const RunHooks& hooks) {
  return Sweeper(gpu, request, hooks).run();
}

}  // namespace jx
