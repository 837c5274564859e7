#pragma once

#include <qkern/codec/fixed_point.hpp>
#include <qkern/reference/element.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

constexpr CodeRange codes_of(const TypeFacts& type) { return {type.lowest, type.highest}; }

/// The codes that a requantization may give.
constexpr CodeRange output_codes(const TypeFacts& type, const Requantize& how) {
  return {how.clamp.lowest > type.lowest ? how.clamp.lowest : type.lowest,
          how.clamp.highest < type.highest ? how.clamp.highest : type.highest};
}

/// Whether the ratio comes from the tensors' scales.
constexpr bool uses_scales(const Requantize& how) { return !how.ratio && how.multipliers.empty(); }

/// The axis that the arrays follow, or -1 when there are none.
constexpr int array_axis(const Requantize& how, int rank) {
  return how.multipliers.empty() && how.bias.empty() ? -1 : resolve_axis(how.axis, rank);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// Calls `visit` with a zero of the integer type that holds one unpacked code.
template <class Visit>
void visit_code_storage(const TypeFacts& type, const Visit& visit) {
  if (type.bytes == 1) return type.lowest < 0 ? visit(std::int8_t{}) : visit(std::uint8_t{});
  if (type.bytes == 2) return type.lowest < 0 ? visit(std::int16_t{}) : visit(std::uint16_t{});
  return visit(std::int32_t{});
}

inline std::int32_t load_code(const Tensor<const std::byte>& in, const Coordinates& at) {
  std::int32_t code = 0;
  visit_code_storage(in.type, [&](auto stored) {
    std::memcpy(&stored, load_bytes(in, at).data(), sizeof stored);
    code = std::int32_t{stored};
  });
  return code;
}

inline void store_code(const Tensor<std::byte>& out, const Coordinates& at, std::int32_t code) {
  visit_code_storage(out.type, [&](auto stored) {
    stored = static_cast<decltype(stored)>(code);
    ElementBytes bytes{};
    std::memcpy(bytes.data(), &stored, sizeof stored);
    store_bytes(out, at, bytes.data());
  });
}

inline CodeMapping code_mapping(const TensorInfo& in, const TensorInfo& out, const Requantize& how,
                                const Coordinates& at) {
  const Affine from = parameters(in, at);
  const Affine to = parameters(out, at);
  const int axis = array_axis(how, at.rank());
  const std::size_t channel = axis < 0 ? 0 : to_size(at[axis]);
  const std::int64_t offset = std::int64_t{how.bias.empty() ? 0 : how.bias[channel]} - from.zero_point;
  if (uses_scales(how)) {
    return {offset, nearest_fixed_point(static_cast<double>(from.scale) / static_cast<double>(to.scale)),
            to.zero_point};
  }
  return {offset, how.ratio ? *how.ratio : FixedPoint{how.multipliers[channel], how.shifts[channel]}, to.zero_point};
}

inline void requantize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Requantize& how,
                       FixedRounding rule) {
  const CodeRange range = output_codes(out.type, how);
  for_each_element(out.info.shape, [&](const Coordinates& at) {
    store_code(out, at, code_mapping(in.info, out.info, how, at).apply(load_code(in, at), rule, range));
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
