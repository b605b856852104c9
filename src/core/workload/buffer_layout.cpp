#include "core/workload/buffer_layout.hpp"

#include "base/checksum.hpp"
#include "base/random.hpp"
#include "core/workload/run_length.hpp"
#include "core/workload/tensor.hpp"

namespace jx {

std::uint64_t payload_capacity(Payload payload, const Shape& shape) {
  const std::uint64_t pixels = shape.frame.area();
  switch (payload) {
    case Payload::Uint8:
      break;
    case Payload::Int64:
      return pixels * sizeof(std::int64_t);
    case Payload::Coarse:
      return (shape.form.kind == OutputKind::Logits ? shape.logit_count() : shape.grid.area()) *
             bytes_of(shape.form.element);
    case Payload::Upsampled:
      return pixels * static_cast<std::uint64_t>(shape.classes) * sizeof(float);
    case Payload::Rle:
    case Payload::Runs:
      return CodedMask::capacity(pixels);
    case Payload::Outputs:
      return 0;
  }
  return pixels;
}

std::vector<Piece> other_pieces(Payload payload, const Shape& shape) {
  constexpr std::size_t kTensorAlignment = 256;
  std::vector<Piece> pieces;
  std::size_t end = payload_capacity(payload, shape);
  for (const std::uint64_t bytes : shape.other_outputs) {
    const std::size_t offset = (end + kTensorAlignment - 1) / kTensorAlignment * kTensorAlignment;
    pieces.push_back({pieces.size() + (shape.has_mask() ? 1 : 0), offset, bytes});
    end = offset + bytes;
  }
  return pieces;
}

std::vector<Piece> unprocessed_pieces(Payload payload, const Shape& shape) {
  std::vector<Piece> pieces = other_pieces(payload, shape);
  if (payload == Payload::Coarse) {
    pieces.insert(pieces.begin(), {0, 0, payload_capacity(payload, shape)});
  }
  return pieces;
}

std::uint64_t buffer_bytes(Payload payload, const Shape& shape) {
  const std::vector<Piece> pieces = other_pieces(payload, shape);
  return pieces.empty() ? payload_capacity(payload, shape)
                        : pieces.back().offset + pieces.back().bytes;
}

std::uint64_t checksum_of(const std::vector<Piece>& pieces, const void* buffer) {
  std::uint64_t mixed = 0;
  for (const Piece& piece : pieces) {
    const std::uint64_t own =
        checksum(static_cast<const char*>(buffer) + piece.offset, piece.bytes);
    mixed = Random(mixed ^ own).next();
  }
  return mixed;
}

}  // namespace jx
