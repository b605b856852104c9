#include "gpu/payload_writer.hpp"

#include "core/workload/mask_maker.hpp"
#include "gpu/kernels/bytes.hpp"
#include "gpu/kernels/postprocess.hpp"
#include "gpu/kernels/run_length.hpp"
#include "gpu/stand_in_network.hpp"

namespace jx {

Upsampling upsampling_of(const float* logits, const Shape& shape) {
  return make_upsampling(logits, extent_of(shape.grid), shape.classes, extent_of(shape.frame));
}

PayloadWriter::PayloadWriter(Payload payload, Postprocess postprocess, const Shape& shape)
    : payload_(payload), shape_(shape) {
  if (argmax_on_gpu(payload) && postprocess == Postprocess::Separate) {
    planes_ = device_memory(payload_capacity(Payload::Upsampled, shape));
  }
  if (payload == Payload::Rle) {
    mask_ = device_memory(payload_capacity(payload, shape));
    runs_of_block_ = device_memory(kMaxRunBlocks * sizeof(int));
  }
}

template <class Label>
void PayloadWriter::enqueue_labels(const Upsampling& job, Label* labels,
                                   cudaStream_t stream) const {
  if (planes_.data() == nullptr) {
    JX_CUDA(launch_upsample_argmax(job, labels, stream));
    return;
  }
  JX_CUDA(launch_upsample(job, planes_.as<float>(), stream));
  JX_CUDA(launch_argmax(planes_.as<float>(), job.classes, extent_of(shape_.frame), labels, stream));
}

void PayloadWriter::enqueue(const float* logits, void* to, cudaStream_t stream) const {
  const Upsampling job = upsampling_of(logits, shape_);
  switch (payload_) {
    case Payload::Uint8:
      enqueue_labels(job, static_cast<unsigned char*>(to), stream);
      break;
    case Payload::Int64:
      enqueue_labels(job, static_cast<long long*>(to), stream);
      break;
    case Payload::Coarse:
      JX_CUDA(launch_copy(logits, to, payload_capacity(payload_, shape_), stream));
      break;
    case Payload::Upsampled:
      JX_CUDA(launch_upsample(job, static_cast<float*>(to), stream));
      break;
    case Payload::Rle:
      enqueue_labels(job, mask_.as<unsigned char>(), stream);
      JX_CUDA(launch_run_length(
          make_run_length_job(mask_.as<unsigned char>(), static_cast<int>(shape_.frame.area()),
                              runs_of_block_.as<int>(), static_cast<unsigned char*>(to)),
          stream));
      break;
  }
}

}  // namespace jx
