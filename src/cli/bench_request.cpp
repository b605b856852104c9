#include "cli/bench_request.hpp"

#include <sched.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/os/cores.hpp"
#include "base/os/files.hpp"
#include "base/os/memory.hpp"
#include "base/os/udp.hpp"
#include "base/text.hpp"
#include "cli/input.hpp"
#include "cli/measuring.hpp"
#include "cli/model_options.hpp"
#include "cli/output.hpp"
#include "commands/bench/like_trace.hpp"
#include "output/report/bench_report.hpp"

namespace jx {
namespace {

/// A report may list a value twice, which would give two rows the same id.
template <class Enum>
void keep_each_once(std::vector<Enum>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

BenchConfig starting_config(const Arguments& arguments) {
  BenchConfig config;
  config.strategies = strategy_names();
  if (const auto path = arguments.text("--like")) {
    naming(strf("--like '{}'", *path), [&] {
      const Json document = read_report(*path);
      if (report_kind(document) != TraceConfig::kKind) {
        config = document.as<BenchReport>().config;
        config.strategies = known_strategies(config.strategies);
        keep_each_once(config.payloads);
        keep_each_once(config.postprocess);
        return;
      }
      config = config_like_trace(document.as<TraceReport>());
      config.strategies = strategy_names();
      if (config.shape.frame.area() == 0 && !arguments.has("--size") && !arguments.has("--model")) {
        throw InputError("that trace's loop downloads nothing, so give the result's --size");
      }
    });
  }
  return config;
}

/// A traced loop's downloads stand in place of a mask, unless a flag asks for one.
void choose_mask_or_downloads(const Arguments& arguments, BenchConfig& config) {
  for (const char* flag : {"--size", "--classes", "--stride", "--image", "--logits", "--payload",
                           "--postprocess", "--udp", "--save-mask", "--model"}) {
    if (arguments.has(flag)) config.downloads.clear();
  }
  const bool repeats_engine = config.engine && !arguments.has("--model");
  if (!config.downloads.empty()) {
    config.payloads = {Payload::Outputs};
  } else if (config.payloads.back() == Payload::Outputs && !repeats_engine) {
    config.payloads = BenchConfig().payloads;
  }
  if (config.shape.frame.area() == 0) config.shape.frame = BenchConfig().shape.frame;
}

void read_core(const Arguments& arguments, BenchRequest& request) {
  request.holds_core = lower(arguments.text("--core").value_or("")) != "any";
  if (!request.holds_core) return;
  arguments.read("--core", request.core, [](const std::string& text) {
    const auto core = static_cast<int>(parse_integer(text, 0, CPU_SETSIZE - 1));
    if (!may_use_core(core)) throw InputError(strf("this process may not run on core {}", core));
    return core;
  });
}

void read_frames(const Arguments& arguments, BenchConfig& config) {
  std::vector<std::string> payloads = EnumNames<Payload>::names();
  payloads.resize(static_cast<std::size_t>(Payload::Outputs));
  read_choices(arguments, "--payload", config.payloads, payloads);
  arguments.read("--upload", config.upload_bytes,
                 [](const std::string& text) { return parse_bytes(text, 1, 2 * kGiB); });
  if (arguments.has("--model") || arguments.has("--output") || arguments.has("--logits")) {
    config.threshold.reset();
  }
  arguments.read("--threshold", config.threshold,
                 [](const std::string& text) { return Signed{parse_number(text, -1e30, 1e30)}; });
  read_choices(arguments, "--postprocess", config.postprocess);
  arguments.read("--in-flight", config.in_flight, integer_in(1, kMaxInFlight));
  config.graph = config.graph || arguments.has("--graph");
  arguments.read("--inference", config.inference_us, [](const std::string& text) {
    return parse_duration_us(text, 0, kMaxInferenceUs);
  });
  arguments.read("--fps", config.fps,
                 [](const std::string& text) { return parse_number(text, kMinFps, kMaxFps); });
}

/// Loads the file that `flag` names, or else the one that --like's report names.
template <class Content, class Load>
std::optional<Content> read_file(const Arguments& arguments, const std::string& flag, Load load,
                                 std::string& path, std::optional<InputFile>& file) {
  const bool given = arguments.has(flag);
  if (!given && !file) return std::nullopt;
  path = given ? *arguments.text(flag) : expand_home(file->path);
  try {
    Loaded<Content> loaded = load(path, given ? std::nullopt : file);
    file = loaded.file;
    return std::move(loaded.content);
  } catch (const InputError& error) {
    if (given) throw;
    throw InputError(strf("--like: the report used {}. Name the file with {}", error.what(), flag));
  }
}

/// Many models return logits at full size, which the default stride would blow up 64 times.
Size2d frame_for(const Logits& logits, int stride, bool stride_was_given) {
  constexpr int kLongestLikelySide = 4096;
  const Size2d frame{logits.grid.width * stride, logits.grid.height * stride};
  if (std::max(frame.width, frame.height) >
      (stride_was_given ? kLongestSide : kLongestLikelySide)) {
    throw InputError(
        strf("--logits: at stride {} the mask would be {}. Give --size, or --stride 1 if "
             "they are at full size",
             stride, format_size2d(frame)));
  }
  return frame;
}

/// Flags come first, then the files' own sizes, then --like, then the defaults.
void read_workload(const Arguments& arguments, BenchRequest& request) {
  BenchConfig& config = request.config;
  Shape& shape = config.shape;
  std::optional<Size2d> size;
  arguments.read("--size", size,
                 [](const std::string& text) { return parse_size2d(text, kLongestSide); });
  arguments.read("--classes", shape.classes, integer_in(kMinClasses, kMaxClasses));
  arguments.read("--stride", config.stride, integer_in(1, kMaxStride));
  const auto image =
      read_file<Image>(arguments, "--image", load_image, request.image_path, config.image);
  const auto with_classes = [&](const std::string& path, const std::optional<InputFile>& expected) {
    const bool is_known = expected || arguments.has("--classes");
    return load_logits(path, expected, is_known ? std::optional<int>(shape.classes) : std::nullopt,
                       config.threshold);
  };
  const auto logits =
      read_file<Logits>(arguments, "--logits", with_classes, request.logits_path, config.logits);

  if (!size && arguments.has("--image")) size = image->size;
  if (!size && logits && !image && (arguments.has("--logits") || arguments.has("--stride"))) {
    size = frame_for(*logits, config.stride, arguments.has("--stride"));
  }
  shape.frame = size.value_or(shape.frame);
  shape.grid = logits ? logits->grid : grid_at_stride(shape.frame, config.stride);
  if (!logits && config.threshold) throw InputError("--threshold goes with --logits or --model");
  if (!logits) return;
  if (arguments.has("--classes") && shape.classes != logits->classes) {
    throw InputError(strf("--classes {}: the logits in '{}' have {}", shape.classes,
                          request.logits_path, logits->classes));
  }
  shape.classes = logits->classes;
}

void read_destinations(const Arguments& arguments, BenchRequest& request) {
  if (const auto path =
          output_path(arguments, "--save-mask", {"--image", "--logits", "--like", "--model"})) {
    if (!ends_with(lower(*path), ".png")) {
      throw InputError(strf("--save-mask: '{}' must end in .png", *path));
    }
    request.mask_path = *path;
  }
  arguments.read("--udp", request.udp_destination, [](const std::string& text) {
    const UdpSocket trial(text);
    return text;
  });
  if (request.config.udp && !arguments.has("--udp")) {
    throw InputError(
        "--like: that benchmark sent its masks by UDP, and a report keeps no address. Add --udp "
        "HOST:PORT");
  }
  request.config.udp = arguments.has("--udp");
}

bool same_shape(const Shape& a, const Shape& b) {
  return a.frame == b.frame && a.grid == b.grid && a.classes == b.classes;
}

}  // namespace

std::vector<Option> bench_options() {
  std::vector<Option> options = model_options();
  const std::vector<Option> others = {
      {"--size", "WxH", "Size of the frame and the mask (default 2048x1024, or the input's)"},
      {"--classes", "N", "Number of classes, 2 to 256 (default 19)"},
      {"--stride", "N", "Pixels for each logit, along each side (default 8)"},
      {"--image", "FILE", "A PNG, JPEG or PPM picture in place of the generated scene"},
      {"--logits", "FILE.npy",
       "Your model's output, with its classes first or last, to post-process"},
      {"--threshold", "X", "Where one channel becomes class 1 (default 0.5 for 0 to 1, else 0)"},
      {"--inference", "TIME", "GPU time of the stand-in network (default 40ms; 0 skips it)"},
      strategy_option(),
      {"--payload", "A,B",
       "What crosses: mask (default), int64, logits, upsampled, rle, runs, all"},
      {"--upload", "BYTES", "Also rank the ways to upload this much"},
      {"--postprocess", "A,B",
       "Upsample and argmax in one kernel or two: fused (default), separate"},
      {"--in-flight", "N", "Also time whole frames N at a time, 1 to 8 (default 1)"},
      {"--graph", "", "Replay each frame as a CUDA graph"},
      {"--recipe", "", "Print the winner's CUDA calls in order, with the syncs that they need"},
      {"--runs", "N", "Fresh processes to measure in (default 7)"},
      {"--seconds", "N", "How long each run measures (default 1.5)"},
      {"--fps", "N", "Pace frames as a camera would (default: back to back)"},
      wait_option(),
      device_option(),
      {"--core", "N", "The CPU core to measure on, or any (default: the one that we start on)"},
      {"--udp", "HOST:PORT", "Send each whole frame's mask there (default: nothing is sent)"},
      {"--like", "REPORT", "Repeat a bench report, or imitate a trace; other options change it"},
      {"--save-mask", "FILE.png", "Save the mask in colour"},
      json_option(),
  };
  options.insert(options.end(), others.begin(), others.end());
  return options;
}

BenchOrder read_bench_order(const Arguments& arguments) {
  const BenchConfig start = starting_config(arguments);
  BenchOrder order;
  BenchRequest& request = order.request;
  BenchConfig& config = request.config;
  config = start;
  choose_mask_or_downloads(arguments, config);
  read_method(arguments, config);
  read_frames(arguments, config);
  read_core(arguments, request);
  request.wants_recipe = arguments.has("--recipe");
  read_destinations(arguments, request);
  if (arguments.has("--model") || config.engine) {
    read_file<Image>(arguments, "--image", load_image, request.image_path, config.image);
  }
  order.python = read_model(arguments, request);
  if (order.python) return order;  // The rest depends on the engine's tensors.
  shape_outputs(config);
  read_workload(arguments, request);
  if (arguments.has("--inference") || !same_shape(start.shape, config.shape) ||
      start.downloads.size() != config.downloads.size() || config.inference_us == 0)
    config.network.reset();
  require_memory_for(config, memory_need(config).host_bytes, available_host_bytes(), "memory");
  return order;
}

}  // namespace jx
