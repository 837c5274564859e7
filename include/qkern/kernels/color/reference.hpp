#pragma once

#include <qkern/engine/image.hpp>
#include <qkern/kernels/color/descriptor.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Turns Y and the two chroma bytes, in the order in which they are stored, into R, G and B.
struct YuvWeights {
  static constexpr int fraction_bits = 20;
  static constexpr std::int32_t half = 1 << (fraction_bits - 1);
  static constexpr std::int32_t no_chroma = 128;

  bool v_is_first;
  std::int32_t black;
  std::int32_t luma;
  std::int32_t v_to_red;
  std::int32_t u_to_green;
  std::int32_t v_to_green;
  std::int32_t u_to_blue;
};

/// From the shares of red and blue in luma. Limited range has 219 steps of luma and 224 of chroma.
consteval YuvWeights derive_yuv_weights(double red, double blue, bool is_limited) {
  const auto fixed = [](double value) { return static_cast<std::int32_t>(value * (4 * YuvWeights::half) + 1) / 2; };
  const double green = 1 - red - blue;
  const double chroma = is_limited ? 2 * 255.0 / 224 : 2;
  return {.v_is_first = false,
          .black = is_limited ? 16 : 0,
          .luma = fixed(is_limited ? 255.0 / 219 : 1),
          .v_to_red = fixed(chroma * (1 - red)),
          .u_to_green = -fixed(chroma * (1 - blue) * blue / green),
          .v_to_green = -fixed(chroma * (1 - red) * red / green),
          .u_to_blue = fixed(chroma * (1 - blue))};
}

constexpr YuvWeights yuv_weights(const YuvToRgb& conversion) {
  // In the order of YuvMatrix. The first are OpenCV's: 1.164, 1.596, -0.391, -0.813 and 2.018.
  constexpr std::array matrices = {YuvWeights{false, 16, 1220542, 1673527, -409993, -852492, 2116026},
                                   derive_yuv_weights(0.299, 0.114, false), derive_yuv_weights(0.2126, 0.0722, true),
                                   derive_yuv_weights(0.2126, 0.0722, false)};
  YuvWeights weights = matrices[static_cast<std::size_t>(conversion.matrix)];
  weights.v_is_first = conversion.format == YuvFormat::NV21;
  return weights;
}

/// Writes R, G and B `stride` bytes apart. `first` and `second` are the chroma bytes.
inline void store_rgb(std::byte* rgb, Index stride, std::byte luma, std::byte first, std::byte second,
                      const YuvWeights& weights) {
  const std::int32_t u = std::to_integer<std::int32_t>(weights.v_is_first ? second : first) - YuvWeights::no_chroma;
  const std::int32_t v = std::to_integer<std::int32_t>(weights.v_is_first ? first : second) - YuvWeights::no_chroma;
  const std::int32_t y = std::to_integer<std::int32_t>(luma) - weights.black;
  const auto code = [grey = (y < 0 ? 0 : y) * weights.luma + YuvWeights::half](std::int32_t tint) {
    return static_cast<std::byte>(clamped((grey + tint) >> YuvWeights::fraction_bits, 0, 255));
  };
  rgb[0] = code(v * weights.v_to_red);
  rgb[stride] = code(u * weights.u_to_green + v * weights.v_to_green);
  rgb[2 * stride] = code(u * weights.u_to_blue);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// `chroma` has two channels, and half the width and height of the others.
inline void yuv_to_rgb(const InputImage& luma, const InputImage& chroma, const OutputImage& out,
                       const YuvToRgb& conversion) {
  const YuvWeights weights = yuv_weights(conversion);
  for_each_pixel(out, [&](Index image, Index y, Index x) {
    store_rgb(out.at(image, y, x), out.strides.channels, *luma.at(image, y, x), *chroma.at(image, y / 2, x / 2, 0),
              *chroma.at(image, y / 2, x / 2, 1), weights);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
