// Stands in for libjetson-xfer-model.so, with host memory for a GPU. It prepares a model as the
// real one does, and then measures nothing.

#include "commands/bench/model_jobs.hpp"

namespace jx {
namespace {

class HostPipeline : public Pipeline {
 public:
  HostPipeline(const Workload& workload, const EngineConfig& engine)
      : workload_(workload), engine_(engine) {}

  void set_network(NetworkSize /*size*/) override {}
  double time_inference_us() override { return 0; }
  SlotResult prepare_slot(int /*slot*/) override { return {}; }
  std::unique_ptr<FrameRunner> open(const Route& /*route*/, int /*index*/) override { return {}; }

  std::vector<float> first_mask_values() override {
    std::vector<std::vector<std::uint64_t>> buffers;
    std::vector<void*> addresses;
    for (const auto* tensors : {&engine_.inputs, &engine_.outputs}) {
      for (const Tensor& tensor : *tensors) {
        addresses.push_back(buffers.emplace_back(tensor.bytes / 8 + 1).data());
      }
    }
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the fake modules expect this stream
    workload_.engine->enqueue(addresses.data(), reinterpret_cast<void*>(77));
    if (!workload_.mask_index) return {};
    std::vector<float> values(workload_.shape.grid.area());
    to_floats(addresses[engine_.inputs.size() + *workload_.mask_index],
              workload_.shape.form.element, values.size(), values.data());
    return values;
  }

 private:
  const Workload& workload_;
  const EngineConfig& engine_;
};

class HostGpu : public Gpu {
 public:
  explicit HostGpu(std::function<EngineConfig()> describe_engine)
      : describe_engine_(std::move(describe_engine)) {}

  GpuDescription describe() const override { return {"no GPU", "0.0", "0.0", {}}; }
  std::uint64_t free_bytes() const override { return kGiB; }
  std::unique_ptr<Link> open_link(const std::string& /*name*/, std::size_t /*bytes*/) override {
    return {};
  }

  std::unique_ptr<Pipeline> make_pipeline(const Workload& workload) override {
    engine_ = describe_engine_();
    return std::make_unique<HostPipeline>(workload, engine_);
  }

 private:
  std::function<EngineConfig()> describe_engine_;
  EngineConfig engine_;
};

}  // namespace
}  // namespace jx

extern "C" int jetson_xfer_serve_model(const char* job, decltype(jx::Adapter::ask) ask,
                                       decltype(jx::Adapter::enqueue) enqueue) {
  using namespace jx;
  return static_cast<int>(serve_parent([&](const std::string& text, const ActivityListener& tell) {
    if (job != std::string(kPrepareJob)) return to_json(RunResult{{}, true}).dump_line();
    const auto request = Json::parse(text).as<BenchRequest>();
    const auto open = [&](int /*device*/, WaitPolicy /*wait*/) {
      return std::make_unique<HostGpu>([&] {
        EngineConfig engine;
        TensorRtEngine({ask, enqueue}, request.model).describe(engine);
        return engine;
      });
    };
    return to_json(prepare_model(request, open, {ask, enqueue}, tell)).dump_line();
  }));
}
