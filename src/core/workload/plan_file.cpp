#include "core/workload/plan_file.hpp"

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr std::size_t kTagBytes = 4;
constexpr std::size_t kHeaderBytes = 32;

/// The tag is "ptrt" up to TensorRT 8.5, "ftrt" after that, and "vtrt" in TensorRT for RTX.
bool starts_as_plan(std::string_view bytes) {
  return bytes.size() >= kTagBytes && bytes.substr(1, 3) == "trt";
}

/// Ultralytics writes a 32-bit length and then that much JSON.
std::uint64_t ultralytics_header_bytes(std::string_view head) {
  if (starts_as_plan(head) || head.size() < 6 || head.substr(4, 2) != "{\"") return 0;
  return 4 + unsigned_at(head, 0, 4, false);
}

bool has(std::string_view head, std::string_view part) {
  return head.find(part) != std::string_view::npos;
}

/// A ModelProto starts with its small ir_version, and then comes one of its next few fields.
bool starts_as_onnx(std::string_view head) {
  return head.size() > 2 && head[0] == '\x08' && unsigned_at(head, 1, 1, false) < 32 &&
         has("\x12\x1a\x22\x28\x32\x3a\x42", head.substr(2, 1));
}

std::string engine_path_beside(std::string quoted_path) {
  const std::size_t end = quoted_path.size() - (ends_with(quoted_path, "'") ? 1 : 0);
  const std::size_t dot = quoted_path.find_last_of("./");
  const std::size_t stem = dot != std::string::npos && quoted_path[dot] == '.' ? dot : end;
  const bool is_misnamed = quoted_path.substr(stem, end - stem) == ".engine";
  return quoted_path.replace(stem, end - stem, is_misnamed ? ".plan" : ".engine");
}

[[noreturn]] void refuse_foreign(std::string_view head, const std::string& quoted_path) {
  const std::string engine = engine_path_beside(quoted_path);
  if (starts_as_onnx(head)) {
    throw InputError(
        strf("it is an ONNX model, and not an engine. Build one on the GPU that will run it, with "
             "the precision that you ship, such as --fp16 before TensorRT 11: "
             "/usr/src/tensorrt/bin/trtexec --onnx={} --saveEngine={}",
             quoted_path, engine));
  }
  const bool is_checkpoint =
      starts_with(head, "\x80\x02") || (starts_with(head, "PK\x03\x04") && has(head, "data.pkl"));
  if (is_checkpoint && has(head, std::string_view("\x06\0\0\0engine", 10))) {
    throw InputError(strf(
        "it looks like a torch2trt checkpoint, which we do not unpickle, since that can run code. "
        "If you trust it, take the engine out with this (before PyTorch 1.13, less weights_only): "
        "python3 -c \"import sys, torch; open(sys.argv[2], 'wb').write(torch.load(sys.argv[1], "
        "weights_only=False)['engine'])\" {} {}",
        quoted_path, engine));
  }
  if (is_checkpoint) {
    throw InputError(
        "it is a PyTorch checkpoint, and not an engine. Export the model with torch.onnx.export, "
        "and build an engine of that with trtexec");
  }
  if (starts_with(head, "version https://git-lfs")) {
    throw InputError("it is a Git LFS pointer. Fetch the engine with 'git lfs pull'");
  }
  if (starts_with(head, "\x1f\x8b") || starts_with(head, "PK\x03\x04") ||
      starts_with(head,
                  "\xfd"
                  "7zXZ")) {
    throw InputError("it is compressed. Unpack the engine first");
  }
  throw InputError("it is not a TensorRT engine: it does not start as a plan does");
}

}  // namespace

PlanFile read_plan_head(std::string_view head, std::uint64_t file_bytes,
                        const std::string& quoted_path) {
  if (file_bytes == 0) throw InputError("it is empty");
  PlanFile plan{ultralytics_header_bytes(head), false, std::nullopt};
  const std::string_view header = head.substr(std::min<std::size_t>(plan.offset, head.size()));
  const bool is_cut_in_json = plan.offset > 0 && plan.offset < kPlanHeadBytes && header.size() < 4;
  if (!is_cut_in_json && !starts_as_plan(header)) refuse_foreign(head, quoted_path);
  if (header.size() < kHeaderBytes) throw InputError("it is cut short, inside its header");
  plan.is_for_rtx = header[0] == 'v';

  // NVIDIA does not document the header. Where the tag comes again, the plan's size is at byte 16
  // and the version at byte 24. A plan that is laid out otherwise is left for TensorRT to judge.
  const std::uint64_t promised = unsigned_at(header, 16, 8, false);
  const std::uint64_t held = file_bytes - plan.offset;
  if (promised != held && header.substr(28, kTagBytes) != header.substr(0, kTagBytes)) return plan;
  if (promised > held) {
    throw InputError(strf("it is cut short: its header promises {}, and it holds {}",
                          count_of(promised, "byte"), count_of(held, "byte")));
  }
  const auto part = [&](std::size_t at) { return unsigned_at(header, 24 + at, 1, false); };
  if (header[0] != 'p') plan.built_with = strf("{}.{}.{}", part(0), part(1), part(2));
  return plan;
}

}  // namespace jx
