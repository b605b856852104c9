#include "gpu/payload_writer.hpp"

#include "core/workload/buffer_layout.hpp"
#include "gpu/kernels/bytes.hpp"
#include "gpu/kernels/postprocess.hpp"
#include "gpu/kernels/run_length.hpp"
#include "gpu/kernels/unpack.hpp"
#include "gpu/stand_in_network.hpp"

namespace jx {

Upsampling upsampling_of(const float* logits, const Shape& shape) {
  return make_upsampling(logits, extent_of(shape.grid), shape.classes, extent_of(shape.frame));
}

PayloadWriter::PayloadWriter(Payload payload, Postprocess postprocess, const Shape& shape)
    : payload_(payload), shape_(shape) {
  if (is_unprocessed(payload)) return;
  if (!shape.form.is_float_planes() && shape.form.kind != OutputKind::ClassMap) {
    unpacked_ = device_memory(shape.logit_count() * sizeof(float));
  }
  if (argmax_on_gpu(payload) && postprocess == Postprocess::Separate) {
    planes_ = device_memory(payload_capacity(Payload::Upsampled, shape));
  }
  if (is_coded(payload)) {
    mask_ = device_memory(payload_capacity(payload, shape));
    runs_of_block_ = device_memory(kMaxRunBlocks * sizeof(int));
  }
}

Upsampling PayloadWriter::enqueue_unpacking(const void* output, cudaStream_t stream) const {
  const OutputForm& form = shape_.form;
  if (form.is_float_planes()) return upsampling_of(static_cast<const float*>(output), shape_);
  const Extent grid = extent_of(shape_.grid);
  auto* planes = unpacked_.as<float>();
  if (form.kind == OutputKind::OneChannel) {
    JX_CUDA(launch_unpack_one_channel(output, form.element, form.threshold, grid, planes, stream));
  } else {
    JX_CUDA(launch_unpack_planes(output, form.element, form.channels_last, grid, shape_.classes,
                                 planes, stream));
  }
  return upsampling_of(planes, shape_);
}

template <class Label>
void PayloadWriter::enqueue_labels(const void* output, Label* labels, cudaStream_t stream) const {
  if (shape_.form.kind == OutputKind::ClassMap) {
    JX_CUDA(launch_narrow_class_map(output, shape_.form.element, extent_of(shape_.frame), labels,
                                    stream));
    return;
  }
  const Upsampling job = enqueue_unpacking(output, stream);
  if (planes_.data() == nullptr) {
    JX_CUDA(launch_upsample_argmax(job, labels, stream));
    return;
  }
  JX_CUDA(launch_upsample(job, planes_.as<float>(), stream));
  JX_CUDA(launch_argmax(planes_.as<float>(), job.classes, extent_of(shape_.frame), labels, stream));
}

void PayloadWriter::enqueue(const void* output, void* to, cudaStream_t stream) const {
  switch (payload_) {
    case Payload::Uint8:
      enqueue_labels(output, static_cast<unsigned char*>(to), stream);
      break;
    case Payload::Int64:
      enqueue_labels(output, static_cast<long long*>(to), stream);
      break;
    case Payload::Coarse:
      JX_CUDA(launch_copy(output, to, payload_capacity(payload_, shape_), stream));
      break;
    case Payload::Upsampled:
      JX_CUDA(launch_upsample(enqueue_unpacking(output, stream), static_cast<float*>(to), stream));
      break;
    case Payload::Outputs:
      break;
    case Payload::Rle:
    case Payload::Runs:
      enqueue_labels(output, mask_.as<unsigned char>(), stream);
      JX_CUDA(launch_run_length(
          make_run_length_job(mask_.as<unsigned char>(), static_cast<int>(shape_.frame.area()),
                              runs_of_block_.as<int>(), static_cast<unsigned char*>(to)),
          stream));
      break;
  }
}

}  // namespace jx
