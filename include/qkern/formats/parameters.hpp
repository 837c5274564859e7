// Finds an element's scale and zero point.
#pragma once

#include <qkern/core/tensor_info.hpp>
#include <qkern/formats/steps.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

constexpr bool is_blocked(const Quantization& quantization) { return quantization.block_size != 0; }

constexpr bool has_single_scale(const Quantization& quantization) {
  return bits_of(quantization.scale) != no_scale_bits;
}

/// Whether the tensor was told what its codes mean.
constexpr bool is_given(const Quantization& quantization) {
  return has_single_scale(quantization) || quantization.zero_point != 0 || quantization.has_axis;
}

/// The scale of a tensor with no axis.
constexpr float single_scale(const Quantization& quantization) {
  return has_single_scale(quantization) ? rounded_to(quantization.scale_type, quantization.scale) : 1;
}

/// Whether it changes no value: it was left out, or has an f32 scale of 1 and nothing else.
constexpr bool is_identity(const Quantization& quantization) {
  return !quantization.has_axis && quantization.scale_type == DataType::Float32 && single_scale(quantization) == 1 &&
         quantization.zero_point == 0 && !quantization.is_narrow;
}

/// Whether each code means the same under both. They may still encode differently.
constexpr bool decode_alike(Affine a, Affine b) { return a.scale == b.scale && a.zero_point == b.zero_point; }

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

/// The scale at an index of its array, if there is one.
QKERN_NOINLINE constexpr float scale_in(const Quantization& quantization, Index index) {
  if (!quantization.has_axis) return single_scale(quantization);
  if (quantization.scale_type == DataType::Float32) return quantization.scales[to_size(index)];
  const std::uint16_t bits = quantization.scale_bits[to_size(index)];
  return quantization.scale_type == DataType::Float16 ? detail_formats::Float16::decode(bits)
                                                      : detail_formats::BFloat16::decode(bits);
}

/// The parameters at an index of their arrays, if there are any.
constexpr Affine affine_at(const Quantization& quantization, Index index) {
  const std::int32_t zero_point =
      quantization.zero_points.empty() ? quantization.zero_point : quantization.zero_points[to_size(index)];
  return {scale_in(quantization, index), zero_point, quantization.scale_type, quantization.is_narrow};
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
