// Finds an element's scale and zero point.
#pragma once

#include <qkern/codec/float_codecs.hpp>
#include <qkern/core/tensor_info.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

constexpr bool is_blocked(const Quantization& quantization) { return quantization.block_size != 0; }

/// Whether it is what leaving it out means: scale 1 and zero point 0.
constexpr bool is_identity(const Quantization& quantization) {
  return !quantization.has_axis && quantization.scale == 1 && quantization.zero_point == 0;
}

/// The tensor's shape, with each extent cut to the number of different parameters along it.
QKERN_NOINLINE constexpr Shape parameter_shape(const TensorInfo& info) {
  const Index block_size = info.quantization.block_size;
  Shape shape = info.shape;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis != quantized_axis(info)) {
      if (block_size == 0) shape[axis] = 1;
    } else if (block_size != 0) {
      shape[axis] = shape[axis] / block_size + (shape[axis] % block_size != 0 ? 1 : 0);
    }
  }
  return shape;
}

/// The parameters at an index of their arrays, if there are any.
constexpr Affine affine_at(const Quantization& quantization, Index index) {
  if (!quantization.has_axis) return {quantization.scale, quantization.zero_point};
  const std::size_t i = to_size(index);
  return {quantization.scales.empty() ? detail_formats::Float16::decode(quantization.f16_scales[i])
                                      : quantization.scales[i],
          quantization.zero_points.empty() ? quantization.zero_point : quantization.zero_points[i]};
}

/// The parameters of the element at the given coordinates.
QKERN_NOINLINE constexpr Affine affine_of_element(const TensorInfo& info, const Dims& at) {
  const Quantization& quantization = info.quantization;
  if (!is_blocked(quantization)) return affine_at(quantization, quantization.has_axis ? at[quantized_axis(info)] : 0);
  const Shape grid = parameter_shape(info);
  Index index = 0;
  for (int axis = 0; axis < at.rank(); ++axis) {
    index = index * grid[axis] + (axis == quantized_axis(info) ? at[axis] / quantization.block_size : at[axis]);
  }
  return affine_at(quantization, index);
}

}  // namespace qkern::inline QKERN_ISA::detail
