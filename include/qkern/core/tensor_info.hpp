#pragma once

#include <qkern/core/data_type.hpp>
#include <qkern/core/dims.hpp>
#include <qkern/core/quantization.hpp>

#include <cstdint>
#include <limits>

namespace qkern {

/// Everything about a tensor but its elements.
struct TensorInfo {
  DataType type = DataType::Float32;  ///< How elements are stored.
  Shape shape{};                      ///< The extent of each axis.
  Quantization quantization{};        ///< How codes map to real values. Only quantized types take one.
  Dims strides{};                     ///< In elements. None means dense and row-major. Only an input's may be negative.

  /// The product of the extents.
  QKERN_ISA_TAG [[nodiscard]] constexpr Index element_count() const noexcept {
    return detail::product(shape, 0, shape.rank());
  }
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

constexpr bool has_strides(const TensorInfo& info) { return info.strides.rank() > 0; }

/// The extent of the last axis. A scalar is a row of one.
constexpr Index row_length_of(const Shape& shape) { return shape.rank() > 0 ? shape[shape.rank() - 1] : 1; }

/// The strides that were given, or else the dense ones.
QKERN_NOINLINE constexpr Dims strides_of(const TensorInfo& info) {
  if (has_strides(info)) return info.strides;
  Dims strides = info.shape;
  Index stride = 1;
  for (int axis = info.shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= info.shape[axis];
  }
  return strides;
}

/// The number of elements from the lowest to the highest in memory.
QKERN_NOINLINE constexpr Index span_of(const TensorInfo& info) {
  if (!has_strides(info) || info.element_count() == 0) return info.element_count();
  Index last = 0;
  for (int axis = 0; axis < info.shape.rank(); ++axis) last += (info.shape[axis] - 1) * absolute(info.strides[axis]);
  return last + 1;
}

/// How many elements after the lowest in memory the first one lies. That is more than 0 only with negative strides.
QKERN_NOINLINE constexpr Index first_offset(const TensorInfo& info) {
  if (!has_strides(info) || info.element_count() == 0) return 0;
  std::uint64_t offset = 0;  // Unsigned, since the strides may not have been checked for overflow yet.
  for (int axis = 0; axis < info.shape.rank(); ++axis) {
    const auto stride = static_cast<std::uint64_t>(lesser(info.strides[axis], 0));
    offset -= (static_cast<std::uint64_t>(info.shape[axis]) - 1) * stride;
  }
  return static_cast<Index>(offset);
}

/// The axis that the parameters follow, or -1 when the whole tensor shares them.
constexpr int quantized_axis(const TensorInfo& info) {
  return info.quantization.has_axis ? resolve_axis(info.quantization.axis, info.shape.rank()) : -1;
}

/// The same elements seen with their axes reordered: axis i of the result is axis `order[i]` of `info`.
QKERN_NOINLINE constexpr TensorInfo with_axes(const TensorInfo& info, const Dims& order) {
  const Dims strides = strides_of(info);
  TensorInfo result = info;
  result.strides = strides;
  for (int axis = 0; axis < order.rank(); ++axis) {
    const int source = static_cast<int>(order[axis]);
    result.shape[axis] = info.shape[source];
    result.strides[axis] = strides[source];
    if (source == quantized_axis(info)) result.quantization.axis = axis;
  }
  return result;
}

/// The axes from the longest stride to the shortest: the order in which memory holds them. A stride of 0
/// repeats everything else, so it counts as the longest.
QKERN_NOINLINE constexpr Dims memory_order(const TensorInfo& info) {
  Dims strides = strides_of(info);
  Dims order;
  for (int axis = 0; axis < strides.rank(); ++axis) {
    strides[axis] = strides[axis] == 0 ? std::numeric_limits<Index>::max() : absolute(strides[axis]);
    int place = order.rank();
    order.push_back(axis);
    for (; place > 0 && strides[static_cast<int>(order[place - 1])] < strides[axis]; --place) {
      order[place] = order[place - 1];
    }
    order[place] = axis;
  }
  return order;
}

}  // namespace qkern::inline QKERN_ISA::detail
