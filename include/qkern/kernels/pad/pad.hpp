#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/stage.hpp>
#include <qkern/kernels/pad/checks.hpp>

namespace qkern::detail_abi::inline QKERN_HOME {

/// Without `MayConvert`, the types leave nothing but codes to copy and one element to fill with.
template <bool MayConvert>
Status run_pad(const Source& in, const Sink& out, const Pad& pad, const Context& context);
QKERN_ENTRY const Stage& stage_for(const Pad& how, PlanMemory& memory);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

/// Whether both views are known to be of one type that has no parameters.
template <class In, class Out>
concept NeverConverts = is_typed_view<In> && is_typed_view<Out> && In::type == Out::type && !MayBeQuantized<In>;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Adds borders, or crops. Where the output's type or parameters differ from the input's, it requantizes through f32.
template <TensorView In, TensorView Out>
Status pad(const In& in, const Out& out, const Pad& pad, Rounding rule = rounding::onnx,
           const Context& context = {}) noexcept {
  if constexpr (detail::NeverConverts<In, Out> && QKERN_DEFINES_ENTRIES) {
    return detail_abi::run_pad<false>(detail::source(in, {.movers = detail::movers_of_view(in)}),
                                      detail::sink(out, rule, {detail::scalar_encoder_for(out)}), pad, context);
  } else {
    return detail_abi::run_pad<true>(detail::source(in), detail::sink(out, rule), pad, context);
  }
}
QKERN_WITH_DEFAULT_ROUNDING(pad, Pad)

/// The dense tensor that `pad` makes of `in`. Its parameter arrays stay as they are, so if the pad changes how many
/// are needed, give the output new ones.
inline Result<TensorInfo> output_info(const TensorInfo& in, const Pad& pad) noexcept {
  detail::Checks check("pad");
  Shape padded;
  if (!check.shape("in", in.shape) || !detail::check_pad(check, pad, in.shape, padded)) return check.status();
  return TensorInfo{.type = in.type, .shape = padded, .quantization = in.quantization};
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/pad/stage.hpp>
#endif

#include <qkern/core/restore_macros.inl>
