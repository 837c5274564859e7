#pragma once

#include <qkern/engine/image.hpp>
#include <qkern/kernels/resize/descriptor.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// The most rows or columns of a resize. Products of two such extents cannot overflow.
inline constexpr Index max_image_extent = Index{1} << 30;

/// The two weights of a bilinear blend add up to this.
inline constexpr std::uint32_t whole_weight = 1 << 15;

/// Where an output row or column comes from.
struct ResizeTap {
  Index first;
  std::uint32_t second_weight;  // Out of `whole_weight`.

  /// The one after `first`, unless it has no weight. So it never lies past the end.
  [[nodiscard]] constexpr Index second() const { return second_weight > 0 ? first + 1 : first; }
};

/// One axis of a resize.
struct ResizeAxis {
  Index in;
  Index out;
  Interpolation interpolation;

  [[nodiscard]] constexpr ResizeTap tap(Index i) const {
    if (interpolation == Interpolation::Nearest) {
      // OpenCV's three roundings, which sometimes pick the pixel before floor(i * in / out).
      const double ratio = 1 / (static_cast<double>(out) / static_cast<double>(in));
      return {lesser(static_cast<Index>(static_cast<double>(i) * ratio), in - 1), 0};
    }
    // The centre of pixel i lies at (i + 1/2) * in / out - 1/2, which is `centre / unit`.
    const Index unit = 2 * out;
    const Index centre = lesser(larger((2 * i + 1) * in - out, 0), (in - 1) * unit);
    return {centre / unit, static_cast<std::uint32_t>((centre % unit * whole_weight + out) / unit)};
  }
};

/// Half of the weighted mean of two 16-bit values.
constexpr std::uint32_t blend(std::uint32_t first, std::uint32_t second, std::uint32_t second_weight) {
  return (first * (whole_weight - second_weight) >> 16) + (second * second_weight >> 16);
}

/// Blends the upper left, upper right, lower left and lower right codes. Flipping `sign` makes a signed code unsigned.
constexpr std::byte bilinear_code(const std::array<std::byte, 4>& corners, std::uint32_t right_weight,
                                  std::uint32_t lower_weight, std::byte sign) {
  const auto wide = [&](std::size_t k) { return std::to_integer<std::uint32_t>(corners[k] ^ sign) << 8; };
  const std::uint32_t upper = blend(wide(0), wide(1), right_weight);
  const std::uint32_t lower = blend(wide(2), wide(3), right_weight);
  return static_cast<std::byte>((blend(upper, lower, lower_weight) + 32) >> 6) ^ sign;
}

constexpr std::byte sign_of_codes(const TypeFacts& type) { return type.lowest < 0 ? std::byte{0x80} : std::byte{0}; }

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

inline void resize(const InputImage& in, const OutputImage& out, Interpolation interpolation, const TypeFacts& type) {
  for_each_pixel(out, [&](Index image, Index y, Index x) {
    const ResizeTap row = ResizeAxis{in.height, out.height, interpolation}.tap(y);
    const ResizeTap column = ResizeAxis{in.width, out.width, interpolation}.tap(x);
    for (Index c = 0; c < out.channels; ++c) {
      if (interpolation == Interpolation::Nearest) {
        copy_element(out.at(image, y, x, c), in.at(image, row.first, column.first, c), type.bytes);
        continue;
      }
      *out.at(image, y, x, c) =
          bilinear_code({*in.at(image, row.first, column.first, c), *in.at(image, row.first, column.second(), c),
                         *in.at(image, row.second(), column.first, c), *in.at(image, row.second(), column.second(), c)},
                        column.second_weight, row.second_weight, sign_of_codes(type));
    }
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
