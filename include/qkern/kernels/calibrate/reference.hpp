#pragma once

#include <qkern/engine/element.hpp>
#include <qkern/kernels/calibrate/calibrator.hpp>
#include <qkern/kernels/calibrate/descriptor.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// The quantization that borrows the arrays.
constexpr Quantization quantization_of(const AlongAxis& along) {
  return {.scale = 1,
          .has_axis = true,
          .axis = along.axis,
          .scales = along.scales,
          .zero_points = along.zero_points,
          .block_size = along.block_size};
}

constexpr Shape parameter_shape(const Shape& shape, const AlongAxis& along) {
  return parameter_shape({.shape = shape, .quantization = quantization_of(along)});
}

/// Stores the parameters of each group of elements, given its reach.
struct ParameterWriter {
  const AlongAxis& along;
  const Calibrator& calibrator;

  void operator()(Index group, Reach reach) const {
    const Affine chosen = calibrator(reach.min(), reach.max());
    along.scales[to_size(group)] = chosen.scale;
    if (!along.zero_points.empty()) along.zero_points[to_size(group)] = chosen.zero_point;
  }
};

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

inline Reach reach(const Input& in) {
  Reach result;
  for_each_element(in.info.shape, [&](const Coordinates& at) { result.include(load(in, at)); });
  return result;
}

inline void choose_along_axis(const Input& in, const ParameterWriter& write) {
  const Shape& shape = in.info.shape;
  const int axis = resolve_axis(write.along.axis, shape.rank());
  const Index block_size = write.along.block_size;
  Index group = 0;
  for_each_element(parameter_shape(shape, write.along), [&](const Coordinates& place) {
    Reach found;
    if (block_size > 0) {
      Coordinates at = place;
      for (at[axis] *= block_size; at[axis] < shape[axis] && at[axis] / block_size == place[axis]; ++at[axis]) {
        found.include(load(in, at));
      }
    } else {
      for_each_along(shape, 0, axis, place, [&](const Coordinates& outer) {
        for_each_along(shape, axis + 1, shape.rank(), outer,
                       [&](const Coordinates& at) { found.include(load(in, at)); });
      });
    }
    write(group++, found);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
