#pragma once

#include <qkern/core/code_range.hpp>
#include <qkern/engine/element.hpp>
#include <qkern/kernels/requantize/fixed_point.hpp>

#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The codes that a requantization may give.
constexpr CodeRange output_codes(const TypeFacts& type, const Quantization& quantization, const Requantize& how) {
  const std::int64_t lowest = type.lowest + (quantization.is_narrow ? 1 : 0);
  return {how.clamp.lowest > lowest ? how.clamp.lowest : lowest,
          how.clamp.highest < type.highest ? how.clamp.highest : type.highest};
}

/// Whether the ratio comes from the tensors' scales.
constexpr bool uses_scales(const Requantize& how) { return !how.ratio && how.multipliers.empty(); }

/// The axis that the arrays follow, or -1 when there are none.
constexpr int array_axis(const Requantize& how, int rank) {
  return how.multipliers.empty() && how.bias.empty() ? -1 : resolve_axis(how.axis, rank);
}

/// The mapping between two sets of parameters, at one index of the arrays.
inline CodeMapping code_mapping(Affine from, Affine to, const Requantize& how, Index index) {
  const std::size_t channel = to_size(index);
  const std::int64_t offset = std::int64_t{how.bias.empty() ? 0 : how.bias[channel]} - from.zero_point;
  if (uses_scales(how)) {
    const double ratio = to.scale == 0 ? 0 : static_cast<double>(from.scale) / static_cast<double>(to.scale);
    return {offset, nearest_fixed_point(ratio), to.zero_point};
  }
  return {offset, how.ratio ? *how.ratio : FixedPoint{how.multipliers[channel], how.shifts[channel]}, to.zero_point};
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

inline CodeMapping mapping_at(const TensorInfo& in, const TensorInfo& out, const Requantize& how,
                              const Coordinates& at) {
  const int axis = array_axis(how, at.rank());
  return code_mapping(parameters(in, at), parameters(out, at), how, axis < 0 ? 0 : at[axis]);
}

inline void requantize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Requantize& how,
                       FixedRounding rule) {
  const CodeRange range = output_codes(out.type, out.info.quantization, how);
  for_each_element(out.info.shape, [&](const Coordinates& at) {
    const auto code = static_cast<std::int32_t>(load_code(in, at));
    const std::int32_t result = mapping_at(in.info, out.info, how, at).apply(code, rule, range);
    store_bytes(out, at, element_with(result, out.type).data());
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
