// Copies many runs that are each shorter than a vector, such as the pixels of an image.
#pragma once

#include <qkern/engine/access/storage.hpp>
#include <qkern/engine/copy/nest.hpp>

#include <cstddef>
#include <cstring>

namespace qkern::inline QKERN_ISA::detail {

inline constexpr Index short_run_bytes = 32;

/// The strides are in bytes. It takes two axes, since a call for a few short runs would cost more than they do.
using ShortLoop = void (*)(std::byte* to, const std::byte* from, CopyAxis inner, CopyAxis outer, Index bytes);

/// Runs of `Width` to `2 * Width` bytes, as one move or two that overlap.
template <Index Width>
void copy_short(std::byte* to, const std::byte* from, CopyAxis inner, CopyAxis outer, Index bytes) {
  for (Index j = 0; j < outer.count; ++j) {
    std::byte* out = to + j * outer.to_stride;
    const std::byte* in = from + j * outer.from_stride;
    Index i = 0;
    if constexpr (Width <= 4) {  // Four at a time, since one move is less work than the loop around it.
      for (; bytes == Width && i + 4 <= inner.count; i += 4) {
        QKERN_UNROLL
        for (Index k = 0; k < 4; ++k)
          std::memcpy(out + (i + k) * inner.to_stride, in + (i + k) * inner.from_stride, Width);
      }
    }
    for (; i < inner.count; ++i) copy_ends<Width>(out + i * inner.to_stride, in + i * inner.from_stride, bytes);
  }
}

inline ShortLoop scalar_short_loop_for(Index bytes) {
  if (bytes >= 8) return bytes >= 16 ? &copy_short<16> : &copy_short<8>;
  return bytes >= 4 ? &copy_short<4> : bytes >= 2 ? &copy_short<2> : &copy_short<1>;
}

}  // namespace qkern::inline QKERN_ISA::detail
