#include "gpu/script_objects.hpp"

#include "base/format.hpp"
#include "commands/scenario/expected_content.hpp"
#include "gpu/kernels/paint.hpp"

namespace jx {

ScriptObjects::ScriptObjects(const ProcessSetup& setup, const Contexts& contexts)
    : setup_(setup), contexts_(contexts), views_(setup.plan.planes.size()) {
  for (std::size_t i = 0; i < views_.size(); ++i) {
    if (setup.pageable[i] == nullptr) continue;
    views_[i] = PlaneMemory(setup.plan.planes[i], setup.pageable[i]).view();
  }
  for (const auto& context : contexts) create_in(context.first);
}

void ScriptObjects::create_in(std::size_t context) {
  const InContext current(contexts_.at(context));
  const Plan& plan = setup_.plan;
  const Variant& variant = *plan.variant;
  for (std::size_t i = kPerThreadStream + 1; i < variant.streams.size(); ++i) {
    if (variant.streams[i].context != context) continue;
    const bool blocking = variant.streams[i].kind == StreamKind::Blocking;
    streams_.emplace(i, Stream(blocking ? cudaStreamDefault : cudaStreamNonBlocking));
  }
  for (std::size_t i = 0; i < variant.events.size(); ++i) {
    if (variant.events[i].context == context) events_.emplace(i, Event());
  }
  // Loading a kernel can wait for the whole device, so it must not fall to a step.
  JX_CUDA(launch_paint({}, nullptr));
  for (std::size_t i = 0; i < views_.size(); ++i) {
    const Plane& plane = plan.planes[i];
    if (plane.buffer->context != context || plane.allocated_by_a_step ||
        setup_.pageable[i] != nullptr) {
      continue;
    }
    allocate(i);
    paint_plane(views_[i], ExpectedContent::initial_stamp(i), nullptr);
    JX_CUDA(cudaDeviceSynchronize());
    if (plane.buffer->source != Source::None && plane.number + 1 == plane.buffer->planes()) {
      add_source(i - static_cast<std::size_t>(plane.number));
    }
  }
  JX_CUDA(cudaDeviceSynchronize());
}

void ScriptObjects::add_source(std::size_t first_plane) {
  const BufferDeclaration& buffer = *setup_.plan.planes[first_plane].buffer;
  const auto first = views_.begin() + static_cast<std::ptrdiff_t>(first_plane);
  const std::vector<PlaneView> planes(first, first + buffer.planes());
  if (buffer.source == Source::Egl) {
    try {
      sources_[first_plane] = make_egl_stream(planes);
      notes_ = {"The frames came through an EGLStream."};
      return;
    } catch (const Error& error) {
      notes_ = {strf("There is no EGLStream here ({}), so the same frames were built from {}.",
                     error.what(),
                     buffer.memory == MemoryKind::Array ? "arrays" : "pitched memory")};
    }
  }
  sources_[first_plane] = make_camera(planes);
}

cudaStream_t ScriptObjects::stream(std::size_t index) const {
  if (index == kDefaultStream) return nullptr;
  return index == kPerThreadStream ? cudaStreamPerThread : streams_.at(index).get();
}

void ScriptObjects::allocate(std::size_t plane) {
  const Plane& declared = setup_.plan.planes[plane];
  const InContext current(contexts_.at(declared.buffer->context));
  memory_[plane] = std::make_unique<PlaneMemory>(declared, nullptr);
  views_[plane] = memory_[plane]->view();
}

void ScriptObjects::acquire(std::size_t first_plane) {
  for (const PlaneView& view : source(first_plane).acquire()) views_[first_plane++] = view;
}

}  // namespace jx
