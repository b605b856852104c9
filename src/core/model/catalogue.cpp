#include "core/model/catalogue.hpp"

#include <stdexcept>
#include <utility>

#include "base/text.hpp"

namespace jx {
namespace {

constexpr unsigned kWrongData = 1;
constexpr unsigned kCudaError = 2;
constexpr unsigned kCrash = 4;
constexpr unsigned kWait = 8;

// The words that several wordings in finding_table.inc share.

constexpr ByFramework kWaitFirst = with(
    {"The program does not wait for that work. Call cudaStreamSynchronize on its stream first, or "
     "cudaEventSynchronize on an event recorded after it.",
     "The program does not wait for that work. Call synchronize() first, on its stream or on a "
     "torch.cuda.Event recorded after it.",
     "The program does not wait for that work. Call synchronize() first, on its stream or on a "
     "cupy.cuda.Event recorded after it.",
     nullptr, "{host_wait}"},
    {"The program does not wait for that work. Call stream.synchronize() first, or synchronize() "
     "on a pycuda.driver.Event recorded after it.",
     "The program does not wait for that work. Call cudart.cudaStreamSynchronize(stream) first, or "
     "cudart.cudaEventSynchronize on an event recorded after it.",
     "The program does not wait for that work. Call the IOBinding's synchronize_outputs() first, "
     "or leave disable_synchronize_execution_providers off.",
     "The program does not wait for that work. Call jetson_utils.cudaDeviceSynchronize() first."});
constexpr ByFramework kAttachGlobally = {
    "Call cudaStreamAttachMemAsync with cudaMemAttachGlobal before each launch.", nullptr, nullptr,
    nullptr, "{attach}"};
constexpr ByFramework kAttachInOwnStream = {
    "Attach it in the kernel's own stream.", nullptr, nullptr, nullptr,
    "Attach it in the kernel's own stream, {other_stream}."};
constexpr ByFramework kFindFault = {
    "To get the error at its launch, run with CUDA_LAUNCH_BLOCKING=1, or under 'jetson-xfer check "
    "--serialize' or compute-sanitizer."};
constexpr ByFramework kTimeWithEvents =
    with({"To time the GPU work itself, put cudaEventRecord before and after it and read "
          "cudaEventElapsedTime. A sync before this line only moves the wait.",
          "To time the network itself, record a torch.cuda.Event(enable_timing=True) before and "
          "after it "
          "and read elapsed_time(). A sync before this line only moves the wait.",
          "To time the GPU work itself, record a cupy.cuda.Event() before and after it and read "
          "cupy.cuda.get_elapsed_time(). A sync before this line only moves the wait.",
          nullptr, "Time GPU work with CUDA events; a sync before the call only moves the wait."},
         {"To time the GPU work itself, record a pycuda.driver.Event() in its stream before and "
          "after it "
          "and read time_till(). A sync before this line only moves the wait.",
          "To time the GPU work itself, put cudart.cudaEventRecord before and after it and read "
          "cudart.cudaEventElapsedTime. A sync before this line only moves the wait.",
          "To time the network apart from its copies, bind its input and output to the GPU with "
          "session.io_binding(), and time run_with_iobinding().",
          "To time the GPU work itself, call jetson_utils.cudaDeviceSynchronize() before each "
          "reading of "
          "the clock, or a network's PrintProfilerTimes(). That only moves the wait."});
constexpr ByFramework kReadManaged = with(
    {"Have the kernel write cudaMallocManaged memory, and synchronise the whole device before the "
     "CPU touches it.",
     "Download less, such as a uint8 mask: PyTorch has no managed tensors.",
     "Allocate the result with cupy.cuda.malloc_managed, and synchronise the whole device before "
     "the CPU touches it."},
    {"Allocate the result with pycuda.driver.managed_empty(), and call Context.synchronize() "
     "before "
     "the CPU touches it.",
     "Have the GPU write cudart.cudaMallocManaged memory, and call cudart.cudaDeviceSynchronize() "
     "before the CPU touches it.",
     "Download less: end the ONNX model with ArgMax and a Cast to uint8.",
     "Read the array from jetson_utils.cudaToNumpy() only once, with its copy(), and work on "
     "that."});
constexpr ByFramework kRunLonger = {
    "A first frame also loads kernels and allocates memory. Run over 10 frames."};
constexpr const char* kRealCopy =
    "Here the copy is real: {line} {moves} pageable memory for {each} a call, which is the most "
    "that other memory can save. 'jetson-xfer bench --like' on this report measures how much.";
constexpr const char* kSlowerAfterPause =
    "The same kernels take {warm} back to back, and {cold} after a pause.";

}  // namespace

const std::vector<CatalogueEntry>& catalogue() {
  static const std::vector<CatalogueEntry> entries = {
#define JX_FINDING(symbol, id, subject, severity, symptoms, manual, ...) \
  {id, Subject::subject, Severity::severity, symptoms, manual, {__VA_ARGS__}},
#define JX_HAZARD(symbol, id, ...) JX_FINDING(symbol, id, Hazard, Error, __VA_ARGS__)
#include "core/model/finding_table.inc"
  };
  return entries;
}

const CatalogueEntry* catalogue_entry(const std::string& id) {
  for (const CatalogueEntry& entry : catalogue()) {
    if (entry.id == id) return &entry;
  }
  return nullptr;
}

Finding word_finding_packed(const Phrase& phrase, fmt::format_args facts) {
  const CatalogueEntry& entry = catalogue().at(static_cast<std::size_t>(phrase.id));
  for (const Wording& wording : entry.wordings) {
    if (wording.variant != std::string(phrase.variant)) continue;
    const char* own = text_for(phrase.framework, wording.advice);
    const char* advice = own != nullptr ? own : text_for(Framework::Cuda, wording.advice);
    return {entry.id, entry.severity, Basis::Measured, trim(format_packed(wording.message, facts)),
            advice == nullptr
                ? ""
                : wording.before_advice + format_packed(advice, facts) + wording.after_advice};
  }
  throw std::logic_error(strf("the finding {} has no variant '{}'", entry.id, phrase.variant));
}

Finding word_hazard(HazardKind kind, const char* variant, Framework framework,
                    const HazardFacts& facts) {
  return word_finding({static_cast<FindingId>(kind), variant, framework}, fact("who", facts.who),
                      fact("buffer", facts.buffer), fact("other", facts.other),
                      fact("detail", facts.detail), fact("fault", facts.fault),
                      fact("host_wait", facts.host_wait), fact("stream_wait", facts.stream_wait),
                      fact("other_stream", facts.other_stream), fact("attach", facts.attach));
}

std::string findings_page() {
  const std::array<const char*, 4> headings = {
      "Hazards\n\n[`check`](check.md) sees these happen, and [`scenario`](scripts.md) predicts "
      "them.",
      "Speed\n\n[`trace`](trace.md) ranks these by the time at stake. Shares are of the steady "
      "state, and a loop needs ten steady frames.",
      "The run\n\nThese say what keeps a trace or a check from being the whole story.",
      "The machine\n\n`trace` and [`doctor`](doctor.md) give the first two. Every command that "
      "times something watches for the rest."};
  std::string page =
      "<!-- Written from src/core/model/finding_table.inc. Edit that, and not this. -->\n"
      "# Findings\n\nAdvice is given in the terms of the program's framework: PyTorch, CuPy, "
      "PyCUDA, "
      "cuda-python, ONNX Runtime, jetson-utils or CUDA itself.\n";
  std::optional<Subject> subject;
  for (const CatalogueEntry& entry : catalogue()) {
    if (std::exchange(subject, entry.subject) != entry.subject) {
      page += strf("\n## {}\n\n| Id | Given when |\n|---|---|\n",
                   headings.at(static_cast<std::size_t>(entry.subject)));
    }
    page += strf("| `{}` | {} |\n", entry.id, entry.manual);
  }
  return page;
}

const Finding* failure_in(const std::vector<Finding>& findings) {
  const char* id = catalogue().at(static_cast<std::size_t>(FindingId::ProgramFailed)).id;
  for (const Finding& finding : findings) {
    if (finding.id == id) return &finding;
  }
  return nullptr;
}

}  // namespace jx
