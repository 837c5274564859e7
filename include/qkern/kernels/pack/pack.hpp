// Weights in the formats that keep their scales in arrays beside the codes.
#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/core/context.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/kernels/pack/formats.hpp>
#include <qkern/kernels/pack/packed.hpp>

namespace qkern::detail_abi::inline QKERN_HOME {

template <class Format>
Result<PackedInfo> run_packed_info(const Shape& shape, const Format& format);
template <class Format>
Status run_pack(const Source& in, const PackedWeights& out, const Format& format, const Context& context);
template <class Format>
Status run_unpack(const ConstPackedWeights& in, const Sink& out, const Format& format, const Context& context);

}  // namespace qkern::detail_abi::inline QKERN_HOME

namespace qkern::inline QKERN_ISA::detail {

template <class View>
concept MayHoldWeights = !is_typed_view<View> || View::type <= DataType::BFloat16;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// The descriptor of a format with its scales beside the codes, such as `MxFp4` or `MatMulNBits`.
template <class T>
concept ScaledFormat = requires { typename detail::weights::Rule<T>::Codes; };

/// The arrays that hold weights of this shape.
template <ScaledFormat Format>
Result<PackedInfo> packed_info(const Shape& shape, const Format& format) noexcept {
  return detail_abi::run_packed_info(shape, format);
}

/// Chooses the scales for finite weights of f32, f16 or bf16, and encodes them. Blocks follow the last axis.
template <TensorView In, ScaledFormat Format>
Status pack(const In& in, const PackedWeights& out, const Format& format, const Context& context = {}) noexcept {
  static_assert(detail::MayHoldWeights<In>, "qkern::pack: the weights must be Float32, Float16 or BFloat16");
  return detail_abi::run_pack(detail::source(in, detail::without_movers(detail::decoding_of_view(in))), out, format,
                              context);
}

/// Decodes packed weights, which may be any bytes at all, to f32, f16 or bf16. `out` gives their shape.
template <TensorView Out, ScaledFormat Format>
Status unpack(const ConstPackedWeights& in, const Out& out, const Format& format,
              const Context& context = {}) noexcept {
  static_assert(detail::MayHoldWeights<Out>, "qkern::unpack: the weights must be Float32, Float16 or BFloat16");
  const auto encoding = detail::without_movers(detail::encoding_of_view<detail::Scale::Applied>(out));
  return detail_abi::run_unpack(in, detail::sink(out, rounding::onnx, encoding), format, context);
}

}  // namespace qkern::inline QKERN_ISA

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/pack/run.hpp>
#endif

#include <qkern/core/restore_macros.inl>
