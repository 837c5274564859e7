// Quantize, dequantize and requantize where either side is a block type.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/engine/block_operands.hpp>
#include <qkern/kernels/convert/descriptor.hpp>
#include <qkern/kernels/convert_blocks/descriptor.hpp>

#include <span>

namespace qkern::detail_abi::inline QKERN_HOME {

/// Without `MayMakeBlocks`, the output is not of a block type.
template <bool MayMakeBlocks>
Status run_convert_blocks(Conversion conversion, const BlockSource& in, const BlockSink& out,
                          std::span<const float> importance, const Context& context);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

constexpr Scale scale_use_of(Conversion conversion) {
  return conversion == Conversion::Quantize || conversion == Conversion::Requantize ? Scale::Applied : Scale::Absent;
}

template <Conversion Called, class In, class Out>
Status convert_blocks(const In& in, const Out& out, const Rounding& rule, const Context& context,
                      std::span<const float> importance = {}) {
  constexpr bool may_make_blocks = !QKERN_DEFINES_ENTRIES || (MayHoldBlocks<Out> && Called != Conversion::Dequantize);
  return run_convert_blocks<may_make_blocks>(Called, block_source(in), block_sink<scale_use_of(Called)>(out, rule),
                                             importance, context);
}

/// `convert_blocks` if either view holds blocks, and else `otherwise(in, out)`. Only what the views' types allow
/// is compiled.
template <Conversion Called, class In, class Out, class Otherwise>
QKERN_INLINE Status convert_blocks_or(const In& in, const Out& out, const Rounding& rule, const Context& context,
                                      const Otherwise& otherwise) {
  if constexpr (IsBlockView<In> || IsBlockView<Out>) {
    return convert_blocks<Called>(in, out, rule, context);
  } else {
    if constexpr (MayHoldBlocks<In> || MayHoldBlocks<Out>) {
      if (holds_blocks(in) || holds_blocks(out)) return convert_blocks<Called>(in, out, rule, context);
    }
    return otherwise(in, out);
  }
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// Quantizes weights to a block type, and spends its precision where `importance` says.
template <TensorView In, TensorView Out>
Status quantize(const In& in, const Out& out, const Importance& importance, const Context& context = {}) noexcept {
  static_assert(detail::MayBeUnquantized<In>, "qkern::quantize: the input is already quantized; use requantize");
  static_assert(detail::MayHoldBlocks<Out>, "qkern::quantize: only a block type takes an Importance");
  return detail::convert_blocks<detail::Conversion::Quantize>(in, out, rounding::onnx, context, importance.columns);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/convert_blocks/driver.hpp>
#endif

#include <qkern/core/restore_macros.inl>
