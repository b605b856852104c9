#include "gpu/stand_in_network.hpp"

#include <utility>

#include "gpu/kernels/network.hpp"

namespace jx {

StandInNetwork::StandInNetwork(NetworkSize size, const Shape& shape, cudaStream_t stream)
    : size_(size),
      shape_(shape),
      detail_(device_memory(3 * shape.grid.area() * sizeof(float))),
      features_(device_memory(static_cast<std::size_t>(size.channels) * kContextGrid.area() *
                              sizeof(float))),
      spare_features_(device_memory(features_.bytes())) {
  const NetworkWeights weights = make_weights(size.channels, shape.classes);
  stem_weights_ = upload(weights.stem, stream);
  body_weights_ = upload(weights.body, stream);
  head_weights_ = upload(weights.head, stream);
}

void StandInNetwork::enqueue(const float* planes, float* logits, int slot,
                             cudaStream_t stream) const {
  const Extent frame = extent_of(shape_.frame);
  const Extent grid = extent_of(shape_.grid);
  const Extent context = extent_of(kContextGrid);
  auto* features = features_.as<float>();
  auto* spare = spare_features_.as<float>();
  JX_CUDA(launch_pool(planes, frame, detail_.as<float>(), grid, stream));
  JX_CUDA(launch_pool(planes, frame, spare, context, stream));
  JX_CUDA(launch_stem(spare, stem_weights_.as<float>(), features, size_.channels, context, stream));
  for (int layer = 0; layer < size_.layers; ++layer) {
    JX_CUDA(launch_convolution(features, body_weights_.as<float>(), spare, size_.channels, context,
                               stream));
    std::swap(features, spare);
  }
  JX_CUDA(launch_head(detail_.as<float>(), grid, features, context, head_weights_.as<float>(),
                      logits, shape_.classes, slot, stream));
}

}  // namespace jx
