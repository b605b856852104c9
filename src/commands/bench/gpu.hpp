#pragma once

#include <functional>
#include <memory>

#include "commands/bench/link.hpp"
#include "commands/bench/pipeline.hpp"

namespace jx {

/// A device that this process has made current.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual GpuDescription describe() const = 0;
  virtual std::uint64_t free_bytes() const = 0;

  /// `workload` must outlive the pipeline.
  virtual std::unique_ptr<Pipeline> make_pipeline(const Workload& workload) = 0;

  virtual std::unique_ptr<Link> open_link(const std::string& strategy, std::size_t bytes) = 0;
};

/// Throws an Error that names the cause where there is no GPU to use.
using OpenGpu = std::function<std::unique_ptr<Gpu>(int device, WaitPolicy wait)>;

}  // namespace jx
