// The reference is this function, which `map_reals` applies to each element.
#pragma once

#include <qkern/core/float_bits.hpp>
#include <qkern/engine/real_map.hpp>
#include <qkern/kernels/standardize/descriptor.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// The mean is hidden, or the compiler drops `- 0`, and a NaN stays signalling.
inline float standardized(float x, float mean, float stddev) { return (x - opaque(mean)) / stddev; }

/// Without loops, as the reference target runs it.
inline RealMap real_map_of(const Standardize& by) {
  return {&standardized, nullptr, nullptr, by.axis, {by.mean, 0}, {by.stddev, 1}};
}

}  // namespace qkern::inline QKERN_ISA::detail
