#pragma once

#include <qkern/core/hide_macros.inl>

#include <qkern/kernels/to/descriptor.hpp>

#if QKERN_DEFINES_ENTRIES
#include <qkern/kernels/to/stage.hpp>
#endif

namespace qkern::detail_abi {

QKERN_ISA_TAG inline const Stage& stage_for(const To& to, PlanMemory& memory) { return to.make_stage(to, memory); }

}  // namespace qkern::detail_abi

namespace qkern::inline QKERN_ISA::detail {

template <DataType Type, bool MayRescale>
constexpr ToStageMaker stage_maker_for() {
#if !defined(QKERN_COMPILED)
  constexpr DataType built_in = Type < DataType::User0 ? Type : DataType::Float32;  // Planning refuses any other.
  return &stage_for_type < built_in, MayRescale && facts_for(built_in).quantized > ;
#else
  return &stage_for_any_type;
#endif
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// A stage that yields `Type`, with ONNX's rounding.
template <DataType Type>
constexpr To to(const Quantization& quantization = {}) noexcept {
  return {Type, quantization, rounding::onnx, {}, detail::stage_maker_for<Type, false>()};
}

/// A stage that yields `Type` by the given rule.
template <DataType Type>
constexpr To to(const Quantization& quantization, Rounding rule) noexcept {
  return {Type, quantization, rule, {}, detail::stage_maker_for<Type, true>()};
}

/// A stage that yields `Type` by requantizing in integers, with a bias and a clamp.
template <DataType Type>
constexpr To to(const Quantization& quantization, const Requantize& how, Rounding rule = rounding::tflite_reference) {
  return {Type, quantization, rule, how, detail::stage_maker_for<Type, true>()};
}

}  // namespace qkern::inline QKERN_ISA

#include <qkern/core/restore_macros.inl>
