#include "gpu/cuda/device.hpp"
#include "gpu/cuda/event_clock.hpp"
#include "gpu/kernels/paint.hpp"
#include "gpu/open_gpu.hpp"
#include "gpu/script_objects.hpp"

namespace jx {
namespace {

static_assert(kMaxPaintInputs == limits::kKernelInputs, "a script's kernel is the paint kernel");

/// The first page is never mapped, so an address there is plainly bad.
int* bad_address() {
  return reinterpret_cast<int*>(64);  // NOLINT(performance-no-int-to-ptr)
}

class CudaScriptDevice : public ScriptDevice {
 public:
  explicit CudaScriptDevice(const ProcessSetup& setup) : setup_(setup), plan_(setup.plan) {
    select_device(setup.device, WaitPolicy::Spin);
    contexts_[setup.process] = current_context();
    for (std::size_t i = 1; setup.process == 0 && i < plan_.variant->contexts.size(); ++i) {
      if (plan_.variant->process_of(i) == 0) contexts_[i] = create_context();
    }
    make_current(contexts_.at(setup.process));
  }

  void enter(std::size_t context) override {
    JX_CUDA(cudaSetDevice(setup_.device));
    make_current(contexts_.at(context));
  }

  void begin() override {
    objects_.emplace(setup_, contexts_);
    for (std::size_t i = 0; i < plan_.ops.size(); ++i) {
      const Op& op = plan_.ops[i];
      const Step& step = *op.step;
      const bool is_timed = (step.verb == Verb::Launch && step.duration_us > 0) ||
                            (step.verb == Verb::Copy && op.cpu_timer) ||
                            (op.ends_timer && step.stream);
      const auto context = contexts_.find(plan_.stream_context(step));
      if (!is_timed || context == contexts_.end()) continue;
      const InContext current(context->second);
      brackets_[op.ends_timer.value_or(i)].op = i;
    }
  }

  void perform(std::size_t index, std::uint8_t stamp) override {
    const Op& op = plan_.ops[index];
    const Step& step = *op.step;
    std::optional<cudaStream_t> stream;
    if (step.stream) stream = objects_->stream(*step.stream);
    // These events go right beside the step in its own stream, where they order nothing new.
    const auto bracket = brackets_.find(op.ends_timer.value_or(index));
    const bool timed = bracket != brackets_.end();
    const bool opens_timer = step.verb == Verb::Time && !op.ends_timer;
    if (timed && !op.ends_timer) bracket->second.start.record(stream.value_or(nullptr));
    if (step.verb == Verb::Launch) launch(op, stamp, *stream);
    if (timed && !opens_timer) {
      bracket->second.end.record(stream.value_or(nullptr));
      bracket->second.closed = true;
    }
    if (op.target) use_buffer(op, stamp, stream);
    if (step.verb == Verb::Record) objects_->event(*step.event).record(*stream);
    if (step.verb == Verb::Wait) {
      JX_CUDA(cudaStreamWaitEvent(*stream, objects_->event(*step.event).get(), 0));
    }
    if (step.verb == Verb::Sync) synchronise(step, stream);
    while (step.verb == Verb::Query && !is_done(step, stream) && !step.once) {
    }
  }

  std::uint8_t* host_address(std::size_t plane) override { return objects_->view(plane).address; }

  std::vector<OpSpan> finish() override {
    std::vector<OpSpan> spans;
    for (const auto& context : contexts_) {
      const InContext current(context.second);
      JX_CUDA(cudaDeviceSynchronize());
      const Stream idle;
      const EventClock clock(idle.get());
      for (const auto& entry : brackets_) {
        const Bracket& bracket = entry.second;
        if (!bracket.closed || plan_.stream_context(*plan_.ops[bracket.op].step) != context.first) {
          continue;
        }
        spans.push_back({bracket.op, {clock.host_us(bracket.start), clock.host_us(bracket.end)}});
      }
    }
    brackets_.clear();
    objects_.reset();
    return spans;
  }

  std::vector<std::string> notes() const override { return objects_->notes(); }

 private:
  struct Bracket {
    std::size_t op = 0;
    Event start;
    Event end;
    bool closed = false;
  };

  void launch(const Op& op, std::uint8_t stamp, cudaStream_t stream) const {
    const auto rows_of = [&](const Region& region) {
      return objects_->view(region.plane).rows(region.first_row, region.rows, op.step->flat);
    };
    PaintJob job{};
    for (const Region& input : op.reads) job.inputs[job.input_count++] = rows_of(input);
    if (op.target) job.output = rows_of(*op.target);
    job.stamp = stamp;
    job.duration_ns = static_cast<long long>(op.step->duration_us * 1e3);
    if (op.step->faults) job.stray = bad_address();
    check_cuda(launch_paint(job, stream), "cudaLaunchKernel");
  }

  void use_buffer(const Op& op, std::uint8_t stamp, std::optional<cudaStream_t> stream) {
    const Step& step = *op.step;
    const std::size_t plane = op.target->plane;
    if (step.verb == Verb::Copy) {
      const Region& from = op.reads.front();
      copy_rows(objects_->view(from.plane), from.first_row, objects_->view(plane),
                op.target->first_row, from.rows, step.flat, stream);
    } else if (step.verb == Verb::Attach) {
      const unsigned flag = step.attachment == Attachment::Global ? cudaMemAttachGlobal
                            : step.attachment == Attachment::Host ? cudaMemAttachHost
                                                                  : cudaMemAttachSingle;
      JX_CUDA(cudaStreamAttachMemAsync(*stream, objects_->view(plane).address, 0, flag));
    } else if (step.verb == Verb::Acquire) {
      objects_->acquire(plane);
    } else if (step.verb == Verb::Release) {
      objects_->source(plane).release(stream, stamp);
    } else if (step.verb == Verb::Allocate) {
      objects_->allocate(plane);
    } else if (step.verb == Verb::Free) {
      objects_->free(plane);
    }
  }

  void synchronise(const Step& step, std::optional<cudaStream_t> stream) const {
    if (step.event) {
      JX_CUDA(cudaEventSynchronize(objects_->event(*step.event).get()));
    } else if (stream) {
      JX_CUDA(cudaStreamSynchronize(*stream));
    } else {
      JX_CUDA(cudaDeviceSynchronize());
    }
  }

  bool is_done(const Step& step, std::optional<cudaStream_t> stream) const {
    if (step.event) return objects_->event(*step.event).has_happened();
    const cudaError_t code = cudaStreamQuery(*stream);
    if (code != cudaErrorNotReady) check_cuda(code, "cudaStreamQuery");
    return code == cudaSuccess;
  }

  const ProcessSetup& setup_;
  const Plan& plan_;
  Contexts contexts_;
  std::optional<ScriptObjects> objects_;
  std::map<std::size_t, Bracket> brackets_;  ///< The key is the op that opens the bracket.
};

}  // namespace

std::unique_ptr<ScriptDevice> open_script_device(const ProcessSetup& setup) {
  return std::make_unique<CudaScriptDevice>(setup);
}

}  // namespace jx
