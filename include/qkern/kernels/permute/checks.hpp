#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/permute/descriptor.hpp>
#include <qkern/kernels/permute/reference.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Also gives the order in numpy's convention, with no negative axes.
inline bool check_permute(Checks& check, const Permute& permute, const Shape& shape, Dims& order) {
  const Dims& axes = permute.axes();
  const char* name = permute.is_inverse() ? "mapping " : "order ";
  const int rank = shape.rank();
  if (axes.rank() != rank || axes.truncated()) return check.refuse({name, axes, " must name each of ", rank, " axes"});
  order = axes;
  unsigned seen = 0;
  for (int i = 0; i < rank; ++i) {
    if (axes[i] < -rank || axes[i] >= rank) {
      return check.refuse({name, axes, ": axis ", axes[i], " is out of range for rank ", rank});
    }
    const int axis = resolve_axis(axes[i], rank);
    if (((seen >> axis) & 1U) != 0) return check.refuse({name, axes, " names axis ", axis, " twice"});
    seen |= 1U << axis;
    order[permute.is_inverse() ? axis : i] = permute.is_inverse() ? i : axis;
  }
  return true;
}

/// Whether each element has the same parameters in both tensors, whose quantized axes correspond.
QKERN_COLD inline bool keeps_parameters(const TensorInfo& in, const TensorInfo& out, const Dims& order) {
  const Index block_size = out.quantization.block_size;
  const Shape grid = parameter_shape(out);
  for (Index position = 0, end = product(grid, 0, grid.rank()); position < end; ++position) {
    Dims to = reference::coordinates_of(grid, position);
    if (block_size > 0) to[quantized_axis(out)] *= block_size;
    if (!decode_alike(affine_of_element(in, reference::permuted_from(to, order)), affine_of_element(out, to))) {
      return false;
    }
  }
  return true;
}

/// That `out` has the permuted shape, and that each element keeps its type and its parameters.
inline bool check_permuted(Checks& check, const TensorInfo& in, const Dims& order, const TensorInfo& out) {
  const TensorInfo permuted = with_axes(in, order);
  if (out.type != in.type) return check.refuse({"out: type must be the input's, since permute only moves codes"});
  if (!check.output_shape(out, permuted.shape)) return false;
  const int axis = quantized_axis(permuted);
  if (quantized_axis(out) != axis) {
    return axis < 0 ? check.refuse({"out: quantization must be per tensor, as the input's is"})
                    : check.refuse({"out: the input's per-axis quantization must follow its axis to axis ", axis});
  }
  const Quantization& from = in.quantization;
  const Quantization& to = out.quantization;
  if (to.block_size != from.block_size) return check.refuse({"out: block_size must be ", from.block_size});
  const bool same = axis < 0 ? decode_alike(affine_at(from, 0), affine_at(to, 0)) : keeps_parameters(in, out, order);
  return same || check.refuse({"out: scale and zero point must be the input's, since permute only moves codes",
                               is_blocked(from) ? "; permute the blocks' arrays by the same order" : ""});
}

}  // namespace qkern::inline QKERN_ISA::detail
