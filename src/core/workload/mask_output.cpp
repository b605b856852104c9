#include "core/workload/mask_output.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

/// Whether one stride leads from the picture to the grid, give or take the rounding of a cell.
bool covers(Size2d grid, Size2d picture) {
  const double stride = static_cast<double>(picture.width) / grid.width;
  return stride >= 1 && std::min(grid.width, grid.height) > 1 &&
         std::abs(picture.height / stride - grid.height) <= 1.5;
}

/// The ways in which the output could be one grid of channels, with the channels first in the
/// first way.
std::vector<Raster> rasters_in(const Tensor& output) {
  Dimensions sides = output.shape;
  while (sides.size() > 3 && sides.front() == 1) sides.erase(sides.begin());
  if (sides.size() == 2) sides.insert(sides.begin(), 1);
  const auto is_in_range = [](std::int64_t side) { return side >= 1 && side <= kLongestSide; };
  if (sides.size() != 3 || !output.is_linear || !element_of(output) ||
      !std::all_of(sides.begin(), sides.end(), is_in_range)) {
    return {};
  }
  const std::vector<int> side(sides.begin(), sides.end());
  std::vector<Raster> rasters;
  if (side[0] <= kMaxClasses) rasters.push_back({{side[2], side[1]}, side[0], false});
  // Three sides that start with 1 are a batch of one grid, and not one row of channels.
  if (side[2] <= kMaxClasses && side[0] > 1) rasters.push_back({{side[1], side[0]}, side[2], true});
  return rasters;
}

std::optional<Raster> raster_covering(const Tensor& output, std::optional<Size2d> picture) {
  for (const Raster& raster : rasters_in(output)) {
    if (picture && covers(raster.size, *picture)) return raster;
  }
  return std::nullopt;
}

MaskOutput mask_output_of(const std::vector<Tensor>& outputs, std::size_t index,
                          const Raster& raster) {
  const Element element = element_of(outputs[index]).value();
  if (raster.channels > 1) {
    return {
        index, raster.size, raster.channels, {OutputKind::Logits, element, raster.channels_last}};
  }
  return is_real(element)
             ? MaskOutput{index, raster.size, kMinClasses, {OutputKind::OneChannel, element}}
             : MaskOutput{index, raster.size, kMaxClasses, {OutputKind::ClassMap, element}};
}

}  // namespace

std::optional<MaskOutput> guess_mask_output(const std::vector<Tensor>& inputs,
                                            const std::vector<Tensor>& outputs) {
  const auto merit = [&](const MaskOutput& one) {
    return lower(outputs[one.index].name).find("aux") != std::string::npos ? 0 : one.classes;
  };
  // A batch of a classifier's scores can have the shape of a grid.
  const auto is_batch = [](const Tensor& input) {
    return picture_in(input) && input.shape.size() > 3 && input.shape.front() > 1;
  };
  const auto is_flat = [](const Tensor& output) { return output.shape.size() < 3; };
  if (std::any_of(inputs.begin(), inputs.end(), is_batch) &&
      std::any_of(outputs.begin(), outputs.end(), is_flat)) {
    return std::nullopt;
  }
  std::optional<MaskOutput> best;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::optional<Raster> raster = raster_covering(outputs[i], picture_size(inputs));
    if (!raster || (best && best->grid != raster->size)) return std::nullopt;
    const MaskOutput candidate = mask_output_of(outputs, i, *raster);
    if (!best || merit(candidate) > merit(*best)) best = candidate;
  }
  return best;
}

MaskOutput named_mask_output(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs,
                             const std::string& name) {
  std::vector<std::string> known;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    known.push_back(describe(outputs[i]));
    if (outputs[i].name != name) continue;
    const std::vector<Raster> rasters = rasters_in(outputs[i]);
    if (rasters.empty()) {
      throw InputError(
          strf("no mask can be made of {}. That needs a batch of 1, and a grid in row order with "
               "up to {} channels",
               known.back(), kMaxClasses));
    }
    return mask_output_of(outputs, i,
                          raster_covering(outputs[i], picture_size(inputs)).value_or(rasters[0]));
  }
  throw InputError(strf("the engine has no output '{}'. It has {}", name, join_prose(known)));
}

bool can_be_mask(const Tensor& output) {
  return !rasters_in(output).empty();
}

float likely_threshold(const std::vector<float>& values) {
  const auto is_no_probability = [](float value) { return value < 0 || value > 1; };
  return std::any_of(values.begin(), values.end(), is_no_probability) ? 0 : 0.5F;
}

void unpack_logits(const void* output, const Shape& shape, float* planes) {
  const OutputForm& form = shape.form;
  const std::size_t cells = shape.grid.area();
  if (form.kind == OutputKind::OneChannel) {
    std::fill_n(planes, cells, form.threshold);
    to_floats(output, form.element, cells, planes + cells);
  } else if (!form.channels_last) {
    to_floats(output, form.element, shape.logit_count(), planes);
  } else {
    // A few cells at a time, so that each plane is written a whole cache line at once.
    constexpr std::size_t kCellsAtOnce = 16;
    const auto classes = static_cast<std::size_t>(shape.classes);
    std::array<float, kCellsAtOnce * kMaxClasses> values;
    for (std::size_t first = 0; first < cells; first += kCellsAtOnce) {
      const std::size_t count = std::min(kCellsAtOnce, cells - first);
      to_floats(static_cast<const char*>(output) + first * classes * bytes_of(form.element),
                form.element, count * classes, values.data());
      for (std::size_t label = 0; label < classes; ++label) {
        for (std::size_t i = 0; i < count; ++i) {
          planes[label * cells + first + i] = values[i * classes + label];
        }
      }
    }
  }
}

}  // namespace jx
