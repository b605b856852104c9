#pragma once

#include <optional>
#include <string>

#include "core/workload/shape.hpp"

namespace jx {

using Dimensions = std::vector<std::int64_t>;

/// An input or an output of an engine.
struct Tensor {
  std::string name;
  std::string type;  ///< "float16". A later TensorRT may have types that Element lacks.
  Dimensions shape;
  std::uint64_t bytes = 0;
  bool is_linear = true;  ///< The elements lie in row order, with no padding.
};

/// How a tensor holds one picture, or one value for each cell of a grid.
struct Raster {
  Size2d size;
  int channels = 0;
  bool channels_last = false;
};

/// "1x3x512x1024", with a question mark for a side that is not known yet.
std::string format_dimensions(const Dimensions& shape);

/// "logits (1x19x128x256 float16)".
std::string describe(const Tensor& tensor);

std::optional<Element> element_of(const Tensor& tensor);
std::size_t bytes_of(Element element);
bool is_real(Element element);

/// Nothing unless the input looks like pictures of 1, 3 or 4 channels, in a batch of any size.
std::optional<Raster> picture_in(const Tensor& input);

/// The size of the first input that is a picture.
std::optional<Size2d> picture_size(const std::vector<Tensor>& inputs);

/// Fills the input for one slot of the ring. A picture is `image`, resized and panned, as RGB from
/// 0 to 1 in a real type and as bytes in any other. Other real inputs are seeded noise. Other
/// integers are 0, since they may be indices.
void fill_input(const Tensor& input, const Image& image, int slot, void* data);

/// Converts `count` elements. `from` is read once, in order.
void to_floats(const void* from, Element element, std::size_t count, float* to);

/// The same, keeping each integer's lowest byte.
void to_labels(const void* from, Element element, std::size_t count, std::uint8_t* to);

}  // namespace jx
