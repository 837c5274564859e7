#pragma once

#include <qkern/engine/element.hpp>
#include <qkern/kernels/pad/descriptor.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// One axis of a pad: `cropped` input elements are skipped, and the `kept` after them get borders.
struct PadAxis {
  /// What `source` gives for an element of a constant border.
  static constexpr Index filled = -1;

  PadMode mode = PadMode::Constant;
  Index cropped = 0;
  Index kept = 0;
  Index before = 0;
  Index after = 0;

  /// From amounts that may be negative.
  QKERN_NOINLINE static constexpr PadAxis of(const Pad& pad, const Shape& shape, int axis) {
    const Index before = pad.before.rank() > 0 ? pad.before[axis] : 0;
    const Index after = pad.after.rank() > 0 ? pad.after[axis] : 0;
    const Index kept = shape[axis] + lesser(before, 0) + lesser(after, 0);
    // A crop past the far end goes on into the border there. If that is too short, the extent is negative.
    if (kept < 0) return {.mode = pad.mode, .before = shape[axis] + before + after};
    return {.mode = pad.mode,
            .cropped = larger(-before, 0),
            .kept = kept,
            .before = larger(before, 0),
            .after = larger(after, 0)};
  }

  [[nodiscard]] constexpr Index padded_extent() const { return before + kept + after; }

  /// The input index that an output index copies, or `filled`.
  [[nodiscard]] constexpr Index source(Index output_index) const {
    const Index i = output_index - before;
    return 0 <= i && i < kept ? cropped + i : border_source(i);
  }

 private:
  /// For an index from the first kept element.
  [[nodiscard]] QKERN_NOINLINE constexpr Index border_source(Index i) const {
    switch (mode) {
      case PadMode::Constant: break;
      case PadMode::Reflect: return cropped + (kept == 1 ? 0 : mirrored(i, 2 * kept - 2, 0));
      case PadMode::Symmetric: return cropped + mirrored(i, 2 * kept, 1);
      case PadMode::Edge: return cropped + (i < 0 ? 0 : kept - 1);
      case PadMode::Wrap: return cropped + modulo(i, kept);
    }
    return filled;
  }

  // Most borders lie within one period, and need no division.
  static constexpr Index modulo(Index i, Index period) {
    if (i < -period || i >= period) i %= period;
    return i < 0 ? i + period : i;
  }

  // Each period runs forwards through the kept elements and then back, repeating the ends or not.
  [[nodiscard]] constexpr Index mirrored(Index i, Index period, Index repeats_ends) const {
    const Index phase = modulo(i, period);
    return phase < kept ? phase : period - repeats_ends - phase;
  }
};

/// Whether the fill is encoded with each element's parameters. A stored NaN is, since it becomes the zero point.
constexpr bool is_real(const Fill& fill) { return !fill.is_stored || fill.value != fill.value; }

/// The element that fills a constant border, in a channel with the given parameters.
QKERN_NOINLINE inline ElementBytes fill_element(const Fill& fill, const Output& out, Affine affine) {
  if (out.type.quantized && !is_real(fill)) {
    const auto code = round_to<Index>(fill.value, out.rounding.ties);
    return element_with(lesser(larger(code, out.type.lowest), out.type.highest), out.type);
  }
  ElementBytes element{};
  out.encode(static_cast<float>(fill.value), element.data(), is_real(fill) ? affine : Affine{}, out.rounding);
  return element;
}

/// Whether a pad can copy codes as they are, or must decode and encode them.
enum class Transfer : std::uint8_t { Copy, Convert };

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

inline void pad(const Input& in, const Output& out, const Pad& pad, Transfer transfer) {
  for_each_element(out.info.shape, [&](const Coordinates& to) {
    Coordinates from = to;
    bool is_filled = false;
    for (int axis = 0; axis < to.rank(); ++axis) {
      from[axis] = PadAxis::of(pad, in.info.shape, axis).source(to[axis]);
      is_filled = is_filled || from[axis] == PadAxis::filled;
    }
    if (is_filled) {
      store_bytes(out, to, fill_element(pad.fill, out, parameters(out.info, to)).data());
    } else if (transfer == Transfer::Copy) {
      store_bytes(out, to, load_bytes(in, from).data());
    } else {
      store(out, to, load(in, from));
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
