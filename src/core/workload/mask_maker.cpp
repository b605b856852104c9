#include "core/workload/mask_maker.hpp"

#include <algorithm>

#include "core/workload/run_length.hpp"
#include "core/workload/run_length_layout.hpp"

namespace jx {
namespace {

void narrow_labels(const std::uint64_t* wide, std::size_t pixels, std::uint8_t* mask) {
  std::size_t at = 0;
  for (; at + 8 <= pixels; at += 8) {
    const auto pair = [&](std::size_t i) { return load_vector<Uint64s>(wide + at + i) << (8 * i); };
    const Uint64s even_and_odd = pair(0) | pair(2) | pair(4) | pair(6);
    store_vector<std::uint64_t>(mask + at, even_and_odd[0] | even_and_odd[1] << 8U);
  }
  for (; at < pixels; ++at) mask[at] = static_cast<std::uint8_t>(wide[at]);
}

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

std::uint64_t payload_capacity(Payload payload, const Shape& shape) {
  const std::uint64_t pixels = shape.frame.area();
  switch (payload) {
    case Payload::Uint8:
      break;
    case Payload::Int64:
      return pixels * sizeof(std::int64_t);
    case Payload::Coarse:
      return shape.logit_count() * sizeof(float);
    case Payload::Upsampled:
      return pixels * static_cast<std::uint64_t>(shape.classes) * sizeof(float);
    case Payload::Rle:
      return CodedMask::capacity(pixels);
  }
  return pixels;
}

MaskMaker::MaskMaker(Payload payload, const Shape& shape)
    : payload_(payload),
      shape_(shape),
      mask_(payload == Payload::Uint8 ? 0 : shape.frame.area() + kLongestRun) {
  if (payload == Payload::Coarse) postprocess_.emplace(shape);
}

const std::uint8_t* MaskMaker::make(const void* payload) {
  const std::size_t pixels = shape_.frame.area();
  switch (payload_) {
    case Payload::Uint8:
      return static_cast<const std::uint8_t*>(payload);
    case Payload::Int64:
      narrow_labels(static_cast<const std::uint64_t*>(payload), pixels, mask_.data());
      break;
    case Payload::Coarse:
      postprocess_->run(static_cast<const float*>(payload), mask_.data());
      break;
    case Payload::Upsampled:
      argmax_of_planes(static_cast<const float*>(payload), shape_.classes, pixels, mask_.data());
      break;
    case Payload::Rle:
      return CodedMask(payload, pixels).decode(mask_.data());
  }
  return mask_.data();
}

std::size_t MaskMaker::bytes_of(const void* payload) const {
  return payload_ == Payload::Rle ? CodedMask(payload, shape_.frame.area()).bytes()
                                  : payload_capacity(payload_, shape_);
}

}  // namespace jx
