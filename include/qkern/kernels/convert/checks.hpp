#pragma once

#include <qkern/engine/checks.hpp>
#include <qkern/engine/operands.hpp>
#include <qkern/kernels/convert/descriptor.hpp>

#include <array>
#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// An 8-bit or 4-bit float serves as codes, or, while it has no scale, as real values.
template <class Byte>
bool can_hold(const Tensor<Byte>& tensor, bool codes) {
  if (tensor.type.is_block()) return codes;
  return codes ? tensor.type.takes_scale : !tensor.type.quantized && is_identity(tensor.info.quantization);
}

constexpr const char* kernel_name(Conversion conversion) {
  constexpr std::array names = {"cast", "quantize", "dequantize", "requantize"};
  return names[static_cast<std::size_t>(conversion)];
}

inline bool check_conversion(Checks& check, Conversion called, const Source& in, const Sink& out) {
  const bool reads_codes = called == Conversion::Dequantize || called == Conversion::Requantize;
  const bool writes_codes = called == Conversion::Quantize || called == Conversion::Requantize;
  if (can_hold(in, reads_codes) && can_hold(out, writes_codes)) return true;
  const Conversion needed = conversion_between(!can_hold(in, false), !can_hold(out, false));
  const auto note = [](const auto& tensor) {
    return tensor.type.quantized || tensor.type.is_block() || can_hold(tensor, false) ? "" : " with a scale";
  };
  return check.refuse(
      {"in is ", in.type.name, note(in), " and out is ", out.type.name, note(out), "; use ", kernel_name(needed)});
}

}  // namespace qkern::inline QKERN_ISA::detail
