#pragma once

#include <qkern/core/data_type.hpp>
#include <qkern/core/quantization.hpp>
#include <qkern/core/rounding.hpp>
#include <qkern/formats/erased.hpp>
#include <qkern/kernels/requantize/descriptor.hpp>

#include <optional>

namespace qkern {

/// The stage that changes the type: quantize, dequantize, requantize or cast, as the two types need. See `to()`.
struct To {
  DataType type = DataType::Float32;        ///< Any built-in type.
  Quantization quantization{};              ///< Of the result. An 8-bit or 4-bit float with none is cast.
  Rounding rounding{};                      ///< As the kernels take it.
  std::optional<Requantize> in_integers{};  ///< Makes it the `requantize` that takes this descriptor.
};

}  // namespace qkern

namespace qkern::inline QKERN_ISA::detail {

/// Whether the stage requantizes in integers, and not through f32.
constexpr bool is_fixed_point(const To& to, const TensorInfo& in) {
  return to.rounding.rescaling != Rescaling::ThroughFloat && facts_for(in.type).quantized &&
         facts_for(to.type).quantized;
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA {

/// A stage that yields `Type`.
template <DataType Type>
constexpr To to(const Quantization& quantization = {}, Rounding rule = rounding::onnx) noexcept {
  return {Type, quantization, rule};
}

/// A stage that yields `Type` by requantizing in integers, with a bias and a clamp.
template <DataType Type>
constexpr To to(const Quantization& quantization, const Requantize& how, Rounding rule = rounding::tflite_reference) {
  return {Type, quantization, rule, how};
}

}  // namespace qkern::inline QKERN_ISA
