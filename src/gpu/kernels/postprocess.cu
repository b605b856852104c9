#include "gpu/kernels/postprocess.hpp"

#include "gpu/kernels/launch.cuh"
#include "gpu/kernels/postprocess.cuh"
#include "gpu/kernels/pruned.cuh"

namespace jx {
namespace {

Extent frame_of(const Upsampling& job) {
  return {job.x.pixels, job.y.pixels};
}

template <class Label>
dim3 blocks_for_labels(Extent frame) {
  constexpr std::size_t kCount = LabelsPerThread<Label>::kCount;
  return blocks_for((pixels_in(frame) + kCount - 1) / kCount);
}

}  // namespace

template <class Label>
cudaError_t launch_upsample_argmax(const Upsampling& job, Label* mask, cudaStream_t stream) {
  if (!is_worth_pruning(job)) return launch_plain_upsample_argmax(job, mask, stream);
  const Extent tiles = tiles_of(job);
  const dim3 blocks(static_cast<unsigned>(tiles.width), static_cast<unsigned>(tiles.height));
  return launch(can_keep_logits(job) ? upsample_argmax_pruned<KeepsLogits, Label>
                                     : upsample_argmax_pruned<ReloadsLogits, Label>,
                blocks, stream, job, mask);
}

template <class Label>
cudaError_t launch_plain_upsample_argmax(const Upsampling& job, Label* mask, cudaStream_t stream) {
  return launch(upsample_argmax<Label>, blocks_for_labels<Label>(frame_of(job)), stream, job, mask);
}

cudaError_t launch_upsample(const Upsampling& job, float* planes, cudaStream_t stream) {
  return launch(upsample, blocks_for(pixels_in(frame_of(job))), stream, job, planes);
}

template <class Label>
cudaError_t launch_argmax(const float* planes, int classes, Extent frame, Label* mask,
                          cudaStream_t stream) {
  return launch(argmax<Label>, blocks_for_labels<Label>(frame), stream, planes, classes, frame,
                mask);
}

template cudaError_t launch_upsample_argmax(const Upsampling&, unsigned char*, cudaStream_t);
template cudaError_t launch_upsample_argmax(const Upsampling&, long long*, cudaStream_t);
template cudaError_t launch_plain_upsample_argmax(const Upsampling&, unsigned char*, cudaStream_t);
template cudaError_t launch_plain_upsample_argmax(const Upsampling&, long long*, cudaStream_t);
template cudaError_t launch_argmax(const float*, int, Extent, unsigned char*, cudaStream_t);
template cudaError_t launch_argmax(const float*, int, Extent, long long*, cudaStream_t);

}  // namespace jx
