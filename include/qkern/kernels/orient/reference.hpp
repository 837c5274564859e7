#pragma once

#include <qkern/engine/image.hpp>
#include <qkern/kernels/orient/descriptor.hpp>

namespace qkern::inline QKERN_ISA::detail {

constexpr Orientation turn_of(const Orient& orient) {
  constexpr Orientation clockwise{.swaps = true, .flips_y = true};
  Orientation turn;
  for (int k = 0; k < (orient.quarter_turns & 3); ++k) turn = turn.then(clockwise);
  return turn.then({.flips_x = orient.mirror});
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

inline void orient(const InputImage& in, const OutputImage& out, const Orientation& turn) {
  for_each_pixel(out, [&](Index image, Index y, Index x) {
    const Rect from = turn.source_of({x, y, 1, 1}, in);
    for (Index c = 0; c < out.channels; ++c) {
      copy_element(out.at(image, y, x, c), in.at(image, from.y, from.x, c), in.element_bytes);
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
