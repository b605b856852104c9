#include "core/workload/mask_maker.hpp"

#include <algorithm>

#include "core/workload/mask_output.hpp"
#include "core/workload/run_length.hpp"
#include "core/workload/run_length_layout.hpp"

namespace jx {
namespace {

/// A piece at a time, long enough for the prefetcher and short enough for the first-level cache.
void argmax_of_planes(const float* planes, int classes, std::size_t pixels, std::uint8_t* mask) {
  std::array<Contest, 512> contests;
  for (std::size_t first = 0; first < pixels; first += kFloatsPerVector * contests.size()) {
    const std::size_t count = std::min(kFloatsPerVector * contests.size(), pixels - first);
    const std::size_t whole = count / kFloatsPerVector;
    contests.fill({});
    for (int label = 0; label < classes; ++label) {
      const float* values = planes + static_cast<std::size_t>(label) * pixels + first;
      for (std::size_t i = 0; i < whole; ++i) {
        contests[i].challenge(load_vector<Floats>(values + kFloatsPerVector * i), label);
      }
      if (count % kFloatsPerVector == 0) continue;
      Floats rest{};
      std::memcpy(&rest, values + kFloatsPerVector * whole,
                  count % kFloatsPerVector * sizeof(float));
      contests[whole].challenge(rest, label);
    }
    for (std::size_t at = 0; at < count; at += kFloatsPerVector) {
      contests[at / kFloatsPerVector].store(mask + first + at, count - at);
    }
  }
}

}  // namespace

MaskMaker::MaskMaker(Payload payload, const Shape& shape)
    : payload_(payload),
      shape_(shape),
      mask_(payload == Payload::Uint8 || !shape.has_mask() ? 0 : shape.frame.area() + kLongestRun) {
  if (payload != Payload::Coarse || shape.form.kind == OutputKind::ClassMap) return;
  postprocess_.emplace(shape);
  if (!shape.form.is_float_planes()) planes_.resize(shape.logit_count());
}

void MaskMaker::make_of_output(const void* output) {
  if (!postprocess_) {
    to_labels(output, shape_.form.element, shape_.frame.area(), mask_.data());
  } else if (planes_.empty()) {
    postprocess_->run(static_cast<const float*>(output), mask_.data());
  } else {
    unpack_logits(output, shape_, planes_.data());
    postprocess_->run(planes_.data(), mask_.data());
  }
}

const std::uint8_t* MaskMaker::make(const void* payload) {
  const std::size_t pixels = shape_.frame.area();
  switch (payload_) {
    case Payload::Uint8:
      return static_cast<const std::uint8_t*>(payload);
    case Payload::Int64:
      to_labels(payload, Element::Int64, pixels, mask_.data());
      break;
    case Payload::Coarse:
      make_of_output(payload);
      break;
    case Payload::Upsampled:
      argmax_of_planes(static_cast<const float*>(payload), shape_.classes, pixels, mask_.data());
      break;
    case Payload::Rle:
    case Payload::Runs:
      return CodedMask(payload, pixels).decode(mask_.data());
    case Payload::Outputs:
      break;
  }
  return mask_.data();
}

std::size_t MaskMaker::bytes_of(const void* payload) const {
  return is_coded(payload_) ? CodedMask(payload, shape_.frame.area()).bytes()
                            : payload_capacity(payload_, shape_);
}

}  // namespace jx
