#pragma once

#include <qkern/engine/element.hpp>

namespace qkern::inline QKERN_ISA::detail::reference {

/// Quantize, dequantize, requantize and cast are all this: decode to f32, then encode.
inline void convert(const Input& in, const Output& out) {
  for_each_element(out.info.shape, [&](const Coordinates& at) { store(out, at, load(in, at)); });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
