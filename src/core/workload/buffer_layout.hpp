#pragma once

#include "core/workload/payload.hpp"

namespace jx {

/// What a buffer for the payload alone must hold.
std::uint64_t payload_capacity(Payload payload, const Shape& shape);

/// An output that crosses as it is, and its place in the strategy's buffer.
struct Piece {
  std::size_t output;  ///< The mask's output is number 0, if there is one, and the others follow.
  std::size_t offset;
  std::size_t bytes;
};

/// The outputs that do not become the mask. They follow the payload, each at an address that
/// TensorRT can bind.
std::vector<Piece> other_pieces(Payload payload, const Shape& shape);

/// The same, after the mask's own output where that is the payload.
std::vector<Piece> unprocessed_pieces(Payload payload, const Shape& shape);

/// The payload and those pieces together.
std::uint64_t buffer_bytes(Payload payload, const Shape& shape);

/// Reads every byte of every piece once.
std::uint64_t checksum_of(const std::vector<Piece>& pieces, const void* buffer);

}  // namespace jx
