// Checks a pad, and finds out whether it can copy codes as they are.
#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/pad/reference.hpp>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_pad_amounts(Checks& check, const char* name, const Dims& amounts, const Shape& shape) {
  if (amounts.truncated() || (amounts.rank() != 0 && amounts.rank() != shape.rank())) {
    return check.refuse({name, " is ", amounts, ", but needs one amount per axis of shape ", shape});
  }
  for (const Index amount : amounts) {
    if (amount < -max_elements || amount > max_elements) return check.refuse({name, ": ", amount, " overflows"});
  }
  return true;
}

/// Also gives the padded shape.
inline bool check_pad(Checks& check, const Pad& pad, const Shape& shape, Shape& padded) {
  if (pad.mode > PadMode::Wrap) return check.refuse({"mode is not a PadMode"});
  if (!check_pad_amounts(check, "before", pad.before, shape) || !check_pad_amounts(check, "after", pad.after, shape)) {
    return false;
  }
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const PadAxis along = PadAxis::of(pad, shape, axis);
    if (along.padded_extent() < 0) {
      return check.refuse({"before and after crop ", shape[axis] - along.padded_extent(), " elements from axis ", axis,
                           ", which has ", shape[axis]});
    }
    if (along.kept == 0 && along.padded_extent() > 0 && pad.mode != PadMode::Constant) {
      return check.refuse({"mode makes borders from the input, but axis ", axis, " has no elements left"});
    }
    padded.push_back(along.padded_extent());
  }
  return check.shape("out", padded);
}

/// Whether each element that is copied meets its own parameters, where both tensors have them along `quantized`.
QKERN_COLD inline bool keeps_parameters(const TensorInfo& in, const TensorInfo& out, const Pad& pad, int quantized) {
  const Index block_size = out.quantization.block_size;
  // One element can speak for its block, unless the pad moves the blocks' edges or copies into a border.
  const PadAxis along = PadAxis::of(pad, in.shape, quantized);
  const bool keeps_blocks = block_size > 0 && along.before % block_size == 0 && along.cropped % block_size == 0 &&
                            (pad.mode == PadMode::Constant || along.padded_extent() == along.kept);
  Shape grid = parameter_shape(out);
  if (!keeps_blocks) grid[quantized] = out.shape[quantized];

  for (Index position = 0, end = product(grid, 0, grid.rank()); position < end; ++position) {
    Dims to = reference::coordinates_of(grid, position);
    if (keeps_blocks) to[quantized] *= block_size;
    Dims from = to;
    bool is_filled = false;
    for (int axis = 0; axis < to.rank(); ++axis) {
      if (block_size > 0 || axis == quantized) from[axis] = PadAxis::of(pad, in.shape, axis).source(to[axis]);
      is_filled = is_filled || from[axis] == PadAxis::filled;
    }
    if (!is_filled && !decode_alike(affine_of_element(in, from), affine_of_element(out, to))) return false;
  }
  return true;
}

/// Codes can be copied if each keeps its type and its parameters.
inline Transfer transfer_for(const TensorInfo& in, const TensorInfo& out, const Pad& pad) {
  const Quantization& from = in.quantization;
  const Quantization& to = out.quantization;
  const int quantized = quantized_axis(out);
  const bool copies =
      in.type == out.type && quantized_axis(in) == quantized && from.block_size == to.block_size &&
      (from.is_narrow || !to.is_narrow) &&
      (quantized < 0 ? decode_alike(affine_at(from, 0), affine_at(to, 0)) : keeps_parameters(in, out, pad, quantized));
  return copies ? Transfer::Copy : Transfer::Convert;
}

}  // namespace qkern::inline QKERN_ISA::detail
