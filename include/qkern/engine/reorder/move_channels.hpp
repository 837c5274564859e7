// A copy between pixels of a few channels and their planes.
#pragma once

#include <qkern/engine/copy/series_copier.hpp>
#include <qkern/engine/reorder/loops.hpp>
#include <qkern/engine/tensor.hpp>

#include <cstddef>

namespace qkern::inline QKERN_ISA::detail {

/// Moves `n` pixels that lie `pitch` elements apart at each turn of `nest`. They go through a buffer, where they are
/// dense.
QKERN_NOINLINE inline void move_spaced_pixels(const ChannelMover& move, Index n, Index pitch, Index plane_bytes,
                                              std::byte* out, const std::byte* in, Target target, CopyNest& nest) {
  const Index size = move.size;
  const SeriesCopier copier({size, move.channels, 1, pitch}, target, move.splits);
  Tile<std::byte, 8192> dense;
  const Index pieces = (n - 1) / (std::ssize(dense.values) / (move.channels * size)) + 1;
  const Index length = (n - 1) / pieces + 1;
  do {
    for (Index done = 0; done < n; done += length) {
      const Index first = lesser(done, n - length);  // The last piece moves back.
      if (move.splits) {
        copier.gather(move.channels, length, dense.data(), in + (nest.from + first * pitch) * size);
        move(length, out + (nest.to + first) * size, dense.data(), plane_bytes);
      } else {
        move(length, dense.data(), in + (nest.from + first) * size, plane_bytes);
        copier.scatter(move.channels, length, out + (nest.to + first * pitch) * size, dense.data());
      }
    }
  } while (nest.advance());
}

/// Returns false, and leaves `nest` as it is, unless one tensor holds pixels and the other their planes.
QKERN_NOINLINE inline bool move_channels(const Tensor<const std::byte>& in, const Tensor<std::byte>& out,
                                         const ReorderLoops& loops, Target target, CopyNest& nest) {
  const int read = nest.find(&CopyAxis::from_stride, 1);
  const int written = nest.find(&CopyAxis::to_stride, 1);
  if (read == written || in.type.is_packed()) return false;
  const bool splits = nest[read].count < nest[written].count;
  const CopyAxis channels = nest[splits ? read : written];
  const CopyAxis pixels = nest[splits ? written : read];
  const ChannelMover move = loops.channel_mover(splits, channels.count, pixels.count);
  const Index size = in.type.bytes;
  const Index pitch = splits ? pixels.from_stride : pixels.to_stride;
  const bool are_spaced = pitch != channels.count;
  // Spaced pixels are left to a `Transposer` if they fill its segments, alone or with their neighbours on another axis.
  const bool suits_transpose =
      are_spaced && (channels.count * size >= segment_bytes ||
                     nest.find(splits ? &CopyAxis::from_stride : &CopyAxis::to_stride, channels.count) < nest.depth());
  if (!move.takes(pixels.count) || suits_transpose) return false;
  const Index plane_bytes = (splits ? channels.to_stride : channels.from_stride) * size;
  nest.take(read > written ? read : written);
  nest.take(read > written ? written : read);
  if (are_spaced) {
    move_spaced_pixels(move, pixels.count, pitch, plane_bytes, out.data, in.data, target, nest);
    return true;
  }
  do {
    move(pixels.count, out.data + nest.to * size, in.data + nest.from * size, plane_bytes);
  } while (nest.advance());
  return true;
}

}  // namespace qkern::inline QKERN_ISA::detail
