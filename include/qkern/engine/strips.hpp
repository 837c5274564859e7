// When channels change every few elements, a kernel keeps one value per position of a tile, and reuses that tile
// wherever the same channels come round again.
#pragma once

#include <qkern/engine/tile.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// Stretches of at most a tile that hold the same channels in the same places.
struct Strip {
  Index first;   // The position of the first stretch.
  Index length;  // The last one may be shorter.
  Index stride;
  Index end;

  /// Calls `visit(position, n)` for each stretch.
  template <class Visit>
  void for_each_stretch(const Visit& visit) const {
    for (Index position = first; position < end; position += stride) visit(position, lesser(length, end - position));
  }
};

/// Calls `visit(strip)` until `total` positions are covered, where `count` channels take turns of `stride` positions.
/// `stride` is at most a tile, and no two strips share a channel.
template <class Visit>
void for_each_strip(Index count, Index stride, Index total, const Visit& visit) {
  const Index period = count * stride;
  if (period <= tile_length) {
    const Index length = lesser(total, tile_length - tile_length % period);
    return visit(Strip{0, length, length, total});
  }
  const Index length = tile_length - tile_length % stride;
  for (Index first = 0; first < period; first += length) {
    visit(Strip{first, lesser(length, period - first), period, total});
  }
}

}  // namespace qkern::inline QKERN_ISA::detail
