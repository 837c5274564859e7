// Splits any number of pixels into planes, or merges them, with any target's loop.
#pragma once

#include <qkern/engine/access/storage.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Moves `n` pixels between interleaved channels and planes that lie `plane_bytes` apart.
using ChannelLoop = void (*)(Index n, std::byte* out, const std::byte* in, Index plane_bytes, Index channels);

/// Up to this many channels, a target has ops of its own that split and merge them.
inline constexpr Index few_channels = 4;

struct ChannelMover {
  ChannelLoop loop = nullptr;
  Index size = 0;  // Of an element.
  Index channels = 0;
  bool splits = false;
  Index turn = 0;     // The loop takes a multiple of this many pixels, which is a power of two,
  Index overrun = 0;  // and may read or write this many more.

  [[nodiscard]] bool takes(Index n) const { return loop != nullptr && n >= turn + overrun; }

  /// A last turn that would be short moves back. The pixels that it might overrun go one by one.
  QKERN_NOINLINE void operator()(Index n, std::byte* out, const std::byte* in, Index plane_bytes) const {
    const Index out_stride = splits ? 1 : channels;
    const Index in_stride = splits ? channels : 1;
    const Index end = n - overrun;
    const Index last = (end - turn) * size;
    loop(end & -turn, out, in, plane_bytes, channels);
    if ((end & (turn - 1)) != 0) loop(turn, out + last * out_stride, in + last * in_stride, plane_bytes, channels);
    for (Index i = end; i < n; ++i) {
      const Index planes = plane_bytes / size;
      copy_run(size, channels, out + i * size * out_stride, splits ? planes : 1, in + i * size * in_stride,
               splits ? 1 : planes);
    }
  }
};

}  // namespace qkern::inline QKERN_ISA::detail
