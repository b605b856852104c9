#include "commands/bench/recipe.hpp"

#include "base/format.hpp"
#include "commands/bench/engine_recipe.hpp"
#include "core/workload/buffer_layout.hpp"
#include "core/workload/run_length.hpp"

namespace jx {
namespace {

class RecipeWriter {
 public:
  RecipeWriter(const Route& route, const BenchConfig& config)
      : route_(route),
        strategy_(find_strategy(route.strategy)),
        shape_(config.shape),
        wait_(config.wait),
        overlaps_(route.in_flight > 1),
        copies_pieces_(is_copy(strategy_.crossing) && !overlaps_),
        copies_logits_(is_unprocessed(route.payload) && copies_pieces_),
        pieces_(unprocessed_pieces(route.payload, shape_)),
        tensors_(config),
        has_tensors_(config.can_bind()),
        copy_is_in_graph_(route.graph && strategy_.crossing == Crossing::Copy && !overlaps_) {}

  std::vector<std::string> write() {
    set_up();
    if (route_.graph) capture();
    heading(overlaps_ ? "To submit a frame, at each place in turn" : "For each frame");
    submit();
    if (overlaps_) heading("To collect it, when every other place has been submitted to");
    collect();
    return lines_;
  }

 private:
  void heading(const std::string& text) {
    if (!lines_.empty()) lines_.emplace_back();
    lines_.push_back("// " + text + ":");
  }

  void add(const std::string& code, const std::string& why = "") {
    lines_.push_back(why.empty() ? code : code + "  // " + why);
  }

  void add_all(const std::vector<std::string>& lines) {
    lines_.insert(lines_.end(), lines.begin(), lines.end());
  }

  bool is_rle() const { return is_coded(route_.payload); }
  bool is_class_map() const { return shape_.form.kind == OutputKind::ClassMap; }
  /// Other outputs follow the runs, so the whole buffer then crosses at once.
  bool comes_in_two_parts() const { return is_rle() && pieces_.empty(); }
  bool is_separate() const { return route_.postprocess == Postprocess::Separate; }

  void set_up() {
    heading("Once");
    const std::vector<const char*> flags = {"Spin", "Yield", "BlockingSync"};
    add(strf("cudaSetDeviceFlags(cudaDeviceSchedule{});", flags[static_cast<std::size_t>(wait_)]));
    if (has_tensors_) add_all(tensors_.set_up(/*allocates_outputs=*/!route_.bound));
    if (!is_unprocessed(route_.payload) && !is_class_map()) {
      if (has_tensors_ && shape_.form.is_float_planes()) add("float* logits = (float*)out[0];");
      if (!shape_.form.is_float_planes())
        scratch("float", "logits", shape_.logit_count() * sizeof(float));
      add(strf("auto job = jx::make_upsampling(logits, {{{}, {}}}, {}, {{{}, {}}});",
               shape_.grid.width, shape_.grid.height, shape_.classes, shape_.frame.width,
               shape_.frame.height));
    }
    if (overlaps_) {
      add("cudaEvent_t network_free;");
      add("cudaEventCreateWithFlags(&network_free, cudaEventDisableTiming);");
      heading(strf("Once for each of {} places", route_.in_flight));
    }
    add("cudaStream_t stream;");
    add("cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);");
    add(strf("const size_t bytes = {};", buffer_bytes(route_.payload, shape_)));
    add(!copies_logits_ ? "void *host, *device;"
        : has_tensors_  ? "void* host;"
                        : "void *host, *device = logits;");
    allocate();
    if (is_separate()) scratch("float", "planes", payload_capacity(Payload::Upsampled, shape_));
    if (!is_rle()) return;
    scratch("unsigned char", "mask", payload_capacity(Payload::Rle, shape_));
    add("int* counts;");
    add("cudaMalloc(&counts, jx::kMaxRunBlocks * sizeof(int));");
    add(strf("auto coding = jx::make_run_length_job(mask, {}, counts, (unsigned char*)device);",
             shape_.frame.area()));
  }

  void scratch(const char* type, const char* name, std::uint64_t bytes) {
    add(strf("{}* {};", type, name));
    add(strf("cudaMalloc(&{}, {});", name, bytes));
  }

  void allocate() {
    switch (strategy_.needs) {
      case Needs::Nothing:
        add(strategy_.crossing == Crossing::Copy
                ? "cudaHostAlloc(&host, bytes, cudaHostAllocDefault);"
                : "host = malloc(bytes);");
        if (!copies_logits_) add("cudaMalloc(&device, bytes);");
        return;
      case Needs::MappedMemory:
        add("cudaHostAlloc(&host, bytes, cudaHostAllocMapped);");
        add("cudaHostGetDevicePointer(&device, host, 0);");
        return;
      case Needs::HostRegister:
        add("const size_t page = getpagesize(), whole_pages = (bytes + page - 1) / page * page;");
        add("host = aligned_alloc(page, whole_pages);");
        add("cudaHostRegister(host, whole_pages, cudaHostRegisterMapped);");
        add("cudaHostGetDevicePointer(&device, host, 0);");
        return;
      case Needs::ManagedMemory:
      case Needs::ConcurrentManagedAccess:
        add("cudaMallocManaged(&host, bytes);");
        add("device = host;");
        return;
      case Needs::PageableMemoryAccess:
        add("device = host = malloc(bytes);");
        return;
    }
  }

  void capture() {
    add("cudaGraph_t graph;");
    add("cudaGraphExec_t frame;");
    if (has_tensors_) add("// An engine must have been enqueued once before it is captured.");
    add("cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);");
    kernels();
    if (copy_is_in_graph_) first_transfer();
    add("cudaStreamEndCapture(stream, &graph);");
    add("cudaGraphInstantiate(&frame, graph, nullptr, nullptr, 0);");
  }

  void kernels() {
    if (!has_tensors_) {
      add("infer(logits, stream);", "your upload and network, in this stream");
      if (route_.payload == Payload::Coarse && !copies_logits_) {
        add("jx::launch_copy(logits, device, bytes, stream);");
      }
    } else {
      for (const Piece& piece : pieces_) {
        if (route_.bound) add(strf("out[{}] = (char*)device + {};", piece.output, piece.offset));
      }
      add_all(tensors_.infer());
      for (const Piece& piece : pieces_) {
        if (route_.bound || copies_pieces_) break;
        add(strf("jx::launch_copy(out[{}], (char*)device + {}, {}, stream);", piece.output,
                 piece.offset, piece.bytes));
      }
    }
    if (!is_unprocessed(route_.payload)) postprocess();
  }

  void postprocess() {
    if (!shape_.form.is_float_planes() && !is_class_map()) add(tensors_.unpack());
    if (route_.payload == Payload::Upsampled) {
      add("jx::launch_upsample(job, (float*)device, stream);");
      return;
    }
    std::string labels = is_rle() ? "mask" : "(unsigned char*)device";
    if (route_.payload == Payload::Int64) labels = "(long long*)device";
    if (is_class_map()) {
      add(tensors_.narrow(labels));
    } else if (is_separate()) {
      add("jx::launch_upsample(job, planes, stream);");
      add(strf("jx::launch_argmax(planes, {}, {{{}, {}}}, {}, stream);", shape_.classes,
               shape_.frame.width, shape_.frame.height, labels));
    } else {
      add(strf("jx::launch_upsample_argmax(job, {}, stream);", labels));
    }
    if (is_rle()) add("jx::launch_run_length(coding, stream);");
  }

  void submit() {
    if (strategy_.attaches()) {
      add("cudaStreamAttachMemAsync(stream, host, 0, cudaMemAttachGlobal);", "before every launch");
    } else if (strategy_.crossing == Crossing::Handover) {
      add("jx::prefetch_async(host, bytes, 0, stream);", "cudaMemPrefetchAsync, to device 0");
    }
    if (overlaps_) add("cudaStreamWaitEvent(stream, network_free, 0);", "frames share the logits");
    if (route_.graph) {
      add("cudaGraphLaunch(frame, stream);");
    } else {
      kernels();
    }
    if (overlaps_) add("cudaEventRecord(network_free, stream);");
    if (strategy_.crossing != Crossing::StagedCopy && !copy_is_in_graph_) first_transfer();
  }

  void first_transfer() {
    if (!has_tensors_ || !copies_pieces_ || pieces_.empty()) {
      const std::size_t first_part = CodedMask::first_part(shape_.frame.area());
      transfer(comes_in_two_parts() ? std::to_string(first_part) : "bytes", "");
      return;
    }
    if (!copies_logits_) transfer(std::to_string(payload_capacity(route_.payload, shape_)), "");
    for (const Piece& piece : pieces_) {
      add(strf("cudaMemcpyAsync((char*)host + {}, out[{}], {}, cudaMemcpyDeviceToHost, stream);",
               piece.offset, piece.output, piece.bytes));
    }
  }

  void transfer(const std::string& bytes, const char* indent) {
    if (is_copy(strategy_.crossing)) {
      add(strf("{}cudaMemcpyAsync(host, device, {}, cudaMemcpyDeviceToHost, stream);", indent,
               bytes),
          strategy_.crossing == Crossing::StagedCopy ? "blocks" : "");
    } else if (strategy_.attaches()) {
      add(strf("{}cudaStreamAttachMemAsync(stream, host, 0, cudaMemAttachHost);", indent));
    } else if (strategy_.crossing == Crossing::Handover) {
      add(strf("{}jx::prefetch_async(host, {}, cudaCpuDeviceId, stream);", indent, bytes));
    }
  }

  void collect() {
    if (strategy_.crossing == Crossing::StagedCopy) first_transfer();
    const bool stays_global = strategy_.needs == Needs::ManagedMemory && !strategy_.attaches();
    add("cudaStreamSynchronize(stream);",
        stays_global ? "before Thor, every other stream must be idle too"
                     : "without this, the CPU may read a stale or torn result");
    const std::size_t pixels = shape_.frame.area();
    if (comes_in_two_parts() && strategy_.crossing != Crossing::None && !strategy_.attaches()) {
      add(strf("const size_t coded = jx::CodedMask(host, {}).bytes();", pixels));
      add(strf("if (coded > {}) {{", CodedMask::first_part(pixels)));
      transfer("coded", "  ");
      add("  cudaStreamSynchronize(stream);");
      add("}");
    }
    const std::vector<const char*> contents = {"the mask",
                                               "a long long for each pixel",
                                               "the logits, for jx::CpuPostprocess",
                                               "a plane for each class",
                                               "runs, for jx::CodedMask",
                                               "runs, for jx::CodedMask",
                                               "the outputs"};
    add("use(host);", strf("{}; finish before this buffer's next frame starts",
                           contents.at(static_cast<std::size_t>(route_.payload))));
  }

  const Route& route_;
  const StrategyInfo& strategy_;
  Shape shape_;
  WaitPolicy wait_;
  bool overlaps_;
  bool copies_pieces_;  ///< Outputs that cross as they are are copied from where they lie.
  bool copies_logits_;  ///< Nothing else crosses.
  std::vector<Piece> pieces_;
  EngineRecipe tensors_;
  bool has_tensors_;
  bool copy_is_in_graph_;
  std::vector<std::string> lines_;
};

}  // namespace

std::vector<std::string> recipe_for(const Route& route, const BenchConfig& config) {
  return RecipeWriter(route, config).write();
}

}  // namespace jx
