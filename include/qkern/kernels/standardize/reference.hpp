#pragma once

#include <qkern/engine/element.hpp>
#include <qkern/kernels/standardize/descriptor.hpp>

#include <span>

namespace qkern::inline QKERN_ISA::detail {

/// The mean is hidden, or the compiler drops `- 0`, and a NaN stays signalling.
inline float standardized(float x, float mean, float stddev) { return (x - opaque(mean)) / stddev; }

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

inline void standardize(const Input& in, const Output& out, const Standardize& by) {
  for_each_element(out.info.shape, [&](const Coordinates& at) {
    const auto for_channel = [&](std::span<const float> values, float absent) {
      if (values.empty()) return absent;
      return values.size() == 1 ? values[0] : values[to_size(at[resolve_axis(by.axis, at.rank())])];
    };
    store(out, at, standardized(load(in, at), for_channel(by.mean, 0.0f), for_channel(by.stddev, 1.0f)));
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
