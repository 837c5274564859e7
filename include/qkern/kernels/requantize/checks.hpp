// Checks a fixed-point requantize, and works out which integer rule a preset means.
#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/kernels/requantize/reference.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

inline bool check_multipliers(Checks& check, const Requantize& how) {
  if (how.ratio && !how.multipliers.empty()) return check.refuse({"give a ratio or multipliers, but not both"});
  if (how.ratio && how.ratio->multiplier < 0) {
    return check.refuse({"ratio: multiplier must be at least 0, but is ", how.ratio->multiplier});
  }
  if (how.shifts.size() != how.multipliers.size()) {
    return check.refuse({"there are ", how.multipliers.size(), " multipliers, but ", how.shifts.size(), " shifts"});
  }
  for (std::size_t i = 0; i < how.multipliers.size(); ++i) {
    if (how.multipliers[i] < 0) {
      return check.refuse({"multipliers[", i, "] must be at least 0, but is ", how.multipliers[i]});
    }
  }
  return true;
}

inline bool check_requantize(Checks& check, const Requantize& how, Rescaling rescaling, const Tensor<std::byte>& out) {
  const Shape& shape = out.info.shape;
  const auto per_index = [&](const char* name, std::span<const std::int32_t> values) {
    if (values.empty()) return true;
    if (!check.axis("axis", how.axis, shape.rank())) return false;
    const Index extent = shape[resolve_axis(how.axis, shape.rank())];
    if (std::ssize(values) == extent) return check.unwritten(name, values);
    return check.refuse({name, " has ", values.size(), " values, but axis ", how.axis, " needs ", extent});
  };
  if (rescaling != Rescaling::FixedPointDouble && rescaling != Rescaling::FixedPointSingle) {
    return check.refuse({"rule: a Requantize needs rescaling to be FixedPointDouble or FixedPointSingle"});
  }
  if (output_codes(out.type, out.info.quantization, how).empty()) {
    return check.refuse({"clamp: ", how.clamp.lowest, " to ", how.clamp.highest, " holds no code of ", out.type.name});
  }
  return check_multipliers(check, how) && per_index("multipliers", how.multipliers) &&
         per_index("shifts", how.shifts) && per_index("bias", how.bias);
}

/// A fixed-point requantization with its preset worked out.
struct IntegerRescaling {
  Requantize how;
  FixedRounding rule;
};

/// LiteRT has two shortcuts between 8-bit tensors that have no axis, and otherwise runs its reference kernel.
inline IntegerRescaling xnnpack_rescaling(const Tensor<const std::byte>& in, const Tensor<std::byte>& out) {
  const Quantization& from = in.info.quantization;
  const Quantization& to = out.info.quantization;
  if (in.type.bits != 8 || out.type.bits != 8 || from.has_axis || to.has_axis) return {{}, FixedRounding::TwiceAway};
  const float ratio = single_scale(from) / single_scale(to);
  if ((in.type.lowest < 0) == (out.type.lowest < 0) && 0x1p-8f <= ratio && ratio <= 0x1p7f) {
    const FixedPoint eight_fraction_bits{round_to<std::int32_t>(rounded_product(ratio, 256), Ties::ToEven) << 15, 8};
    return {{.ratio = eight_fraction_bits}, FixedRounding::Once};
  }
  return {{}, FixedRounding::TwiceUp};
}

/// The result borrows the arrays of `how`, which may be null.
inline IntegerRescaling integer_rescaling(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                          const Requantize* how, Rescaling rescaling) {
  if (rescaling == Rescaling::Xnnpack) return xnnpack_rescaling(in, out);
  if (how == nullptr) return {{}, fixed_rounding(rescaling)};
  return {
      {how->ratio, how->axis, std::span(how->multipliers), std::span(how->shifts), std::span(how->bias), how->clamp},
      fixed_rounding(rescaling)};
}

}  // namespace qkern::inline QKERN_ISA::detail
