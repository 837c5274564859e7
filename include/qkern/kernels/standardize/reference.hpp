// The reference is this function, which `map_reals` applies to each element.
#pragma once

#include <qkern/core/float_bits.hpp>
#include <qkern/engine/real_map.hpp>
#include <qkern/kernels/standardize/descriptor.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// A NaN becomes quiet and keeps its other bits, which the arithmetic of RISC-V and WebAssembly need not.
inline float standardized(float x, float mean, float stddev) {
  return is_nan(x) ? float_of(bits_of(x) | f32_quiet_nan) : (x - mean) / stddev;
}

/// Without loops, as the reference target runs it.
inline RealMap real_map_of(const Standardize& by) {
  return {&standardized, nullptr, nullptr, by.axis, {by.mean, 0}, {by.stddev, 1}};
}

}  // namespace qkern::inline QKERN_ISA::detail
