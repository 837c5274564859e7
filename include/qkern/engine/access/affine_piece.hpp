// What one call of a codec's loop takes.
#pragma once

#include <qkern/engine/tile.hpp>

#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The parameters of `length` consecutive positions. If they are cyclic, it ends where a cycle does.
struct AffinePiece {
  const float* scales;
  const std::int32_t* zero_points;
  Index length;
  Spacing spacing;

  [[nodiscard]] Affine at(Index i) const { return {scales[place_of(i)], zero_points[place_of(i)]}; }

  /// `n` of its positions from `first`, which is a multiple of `chunk`. It must not be cyclic.
  [[nodiscard]] AffinePiece part(Index first, Index n) const {
    return {scales + place_of(first), zero_points + place_of(first), n, spacing};
  }

  /// Runs `loop(n, out, in, scales, zero_points, constants...)` on the whole piece. `in` is `out`, or apart from it.
  template <class Loop, class Out, class In, class... Constants>
  QKERN_INLINE void run(Loop loop, const Stream<Out>& out, const Stream<const In>& in,
                        const Constants&... constants) const {
    const Index whole = whole_chunks(length);
    if (whole > 0) loop(whole, out.data, in.data, scales, zero_points, constants...);
    if (whole < length) run_last_chunk(loop, out, in, constants...);
  }

 private:
  [[nodiscard]] Index place_of(Index i) const {
    return spacing == Spacing::Uniform ? 0 : spacing == Spacing::PerBundle ? i / bundle_length : i;
  }

  template <class Loop, class Out, class In, class... Constants>
  QKERN_NOINLINE void run_last_chunk(Loop loop, Stream<Out> out, Stream<const In> in, Constants... constants) const {
    if (spacing != Spacing::PerBundle && can_move_back(length, out, in)) {
      const Index last = length - chunk;
      return loop(chunk, out.at(last), in.at(last), scales + place_of(last), zero_points + place_of(last),
                  constants...);
    }
    ChunkOf<float> last_scales;
    ChunkOf<std::int32_t> last_zero_points;
    copy_last_chunk(last_scales.data(), last_zero_points.data());
    run_tail([&](auto... streams) { loop(streams..., last_scales.data(), last_zero_points.data(), constants...); },
             whole_chunks(length), length, out, in);
  }

  /// The parameters of a last chunk that is not whole. Its spare lanes repeat those of the last element.
  QKERN_NOINLINE void copy_last_chunk(float* to_scales, std::int32_t* to_zero_points) const {
    const Index first = place_of(whole_chunks(length));
    const Index last = place_of(length - 1);
    for (Index k = 0, end = place_of(chunk - 1); k <= end; ++k) {
      to_scales[k] = scales[lesser(first + k, last)];
      to_zero_points[k] = zero_points[lesser(first + k, last)];
    }
  }
};

}  // namespace qkern::inline QKERN_ISA::detail
