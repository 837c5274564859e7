#pragma once

#include <qkern/core/descriptors/layer_norm.hpp>
#include <qkern/reference/element.hpp>

#include <cmath>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

constexpr int first_normalized_axis(const LayerNorm& norm, const Shape& shape) {
  return shape.rank() == 0 ? 0 : resolve_axis(norm.axis, shape.rank());
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// Normalizes, in f64, the elements that share the coordinates of `group` before `norm.axis`.
inline void layer_norm_group(const Input& in, const Output& out, const LayerNorm& norm, const Coordinates& group) {
  const Shape& shape = in.info.shape;
  const int axis = first_normalized_axis(norm, shape);
  const auto for_each_member = [&](const auto& visit) {
    for_each_along(shape, axis, shape.rank(), group,
                   [&](const Coordinates& at) { visit(at, static_cast<double>(load(in, at))); });
  };
  const auto count = static_cast<double>(product(shape, axis, shape.rank()));

  double sum = 0;
  for_each_member([&](const Coordinates&, double x) { sum += x; });
  const double mean = sum / count;

  double squares = 0;
  for_each_member([&](const Coordinates&, double x) { squares += (x - mean) * (x - mean); });
  const double stddev = std::sqrt(squares / count + static_cast<double>(norm.epsilon));

  std::size_t i = 0;
  for_each_member([&](const Coordinates& at, double x) {
    const double gamma = norm.gamma.empty() ? 1 : static_cast<double>(norm.gamma[i]);
    const double beta = norm.beta.empty() ? 0 : static_cast<double>(norm.beta[i]);
    store(out, at, static_cast<float>((x - mean) / stddev * gamma + beta));
    ++i;
  });
}

inline void layer_norm(const Input& in, const Output& out, const LayerNorm& norm) {
  const Shape& shape = in.info.shape;
  for_each_along(shape, 0, first_normalized_axis(norm, shape), shape,
                 [&](const Coordinates& group) { layer_norm_group(in, out, norm, group); });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
