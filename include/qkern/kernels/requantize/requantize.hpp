#pragma once

#include <qkern/engine/offload.hpp>
#include <qkern/engine/tables/code_table.hpp>
#include <qkern/kernels/convert/convert.hpp>
#include <qkern/kernels/requantize/driver.hpp>
#include <qkern/kernels/requantize/reference.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// Whether a view may hold integers that mean `(code - zero_point) * scale`. Those of a user's codec need not.
template <class View>
concept MayHoldAffineCodes = !is_typed_view<View> || (Codec<View::type>::quantized &&
                                                      (View::type < DataType::User0 || HasLoops<Codec<View::type>>));

inline bool check_integer_type(Checks& check, const char* name, const TypeFacts& type) {
  return type.quantized || check.refuse({name, " must hold integer codes, but is ", type.name});
}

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

inline void requantize_codes(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Requantize& how,
                             FixedRounding rule, Target target, Executor* executor) {
  is_simd(target) ? driver::requantize(in, out, how, rule, target, executor)
                  : reference::requantize(in, out, how, rule);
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

/// `how` is null for the call that takes no `Requantize`.
inline Status run_requantize(const Tensor<const std::byte>& in, const Tensor<std::byte>& out, const Requantize* how,
                             Rescaling rescaling, const Context& context) {
  Checks check("requantize");
  if (!check_offloadable(check, context) || !check.same_shape_operands(in, out, InPlace::Allowed) ||
      !check_integer_type(check, "in", in.type) || !check_integer_type(check, "out", out.type) ||
      (how != nullptr && !check_requantize(check, *how, rescaling, out)) ||
      ((how == nullptr || uses_scales(*how)) && !check.converts(in, out))) {
    return check.status();
  }
  if (check.nothing_to_write()) return {};
  if (offload(check, context, how, in, out, {.rescaling = rescaling})) return check.status();
  const IntegerRescaling chosen = integer_rescaling(in, out, how, rescaling);
  requantize_codes(in, out, chosen.how, chosen.rule, check.target(), context.executor);
  return {};
}

template <class In, class Out>
Status requantize_through_float(const In& in, const Out& out, Rounding rule, const Context& context) {
  static_assert(MayBeQuantized<In>, "qkern::requantize: the input is not a quantized type; use quantize");
  static_assert(MayBeQuantized<Out>, "qkern::requantize: the output is not a quantized type; use dequantize");
  return run_convert<&driver::convert_codes>(Conversion::Requantize, source(in), sink(out, rule), context);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Dequantizes to f32 and quantizes again with ONNX's rounding, in one pass.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, const Context& context = {}) noexcept {
  return detail::requantize_through_float(in, out, rounding::onnx, context);
}

/// `requantize` as `rule.rescaling` says. Fixed point needs integer codes on both sides: others go through f32.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, Rounding rule, const Context& context = {}) noexcept {
  if constexpr (detail::MayHoldAffineCodes<In> && detail::MayHoldAffineCodes<Out>) {
    const auto from = detail::erase<const std::byte>(in);
    const auto to = detail::erase<std::byte>(out);
    if (rule.rescaling != Rescaling::ThroughFloat && from.type.quantized && to.type.quantized) {
      return detail::run_requantize(from, to, nullptr, rule.rescaling, context);
    }
  }
  return detail::requantize_through_float(in, out, rule, context);
}

/// Requantizes in integers alone, with a bias and a clamp: the last stage of a quantized convolution.
/// Only `rule.rescaling` is read. No intermediate result overflows.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, const Requantize& how, Rounding rule = rounding::tflite_reference,
                  const Context& context = {}) noexcept {
  static_assert(detail::MayHoldAffineCodes<In> && detail::MayHoldAffineCodes<Out>,
                "qkern::requantize: fixed point needs integer codes with a scale and a zero point on both sides");
  return detail::run_requantize(detail::erase<const std::byte>(in), detail::erase<std::byte>(out), &how, rule.rescaling,
                                context);
}

/// `requantize` in integers, with double rounding.
template <TensorView In, TensorView Out>
Status requantize(const In& in, const Out& out, const Requantize& how, const Context& context) noexcept {
  return requantize(in, out, how, rounding::tflite_reference, context);
}

}  // namespace qkern::inline QKERN_ISA
