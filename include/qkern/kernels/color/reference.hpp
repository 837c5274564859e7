#pragma once

#include <qkern/kernels/color/yuv_image.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace qkern::inline QKERN_ISA::detail {

/// Ten bits lie at the top of their 16.
inline constexpr int ten_bit_shift = 6;

/// Turns Y, U and V into 8-bit R, G and B.
struct YuvWeights {
  static constexpr int fraction_bits = 20;
  static constexpr std::int32_t half = 1 << (fraction_bits - 1);

  std::int32_t least_luma;  // Less than this counts as this.
  std::int32_t black;
  std::int32_t no_chroma;
  std::int32_t luma;
  std::int32_t v_to_red;
  std::int32_t u_to_green;
  std::int32_t v_to_green;
  std::int32_t u_to_blue;
};

/// From the shares of red and blue in luma. With 8 bits, limited range has 219 steps of luma and 224 of chroma.
consteval YuvWeights derive_yuv_weights(YuvMatrix matrix, int bits) {
  const auto fixed = [](double value) { return static_cast<std::int32_t>(value * (4 * YuvWeights::half) + 1) / 2; };
  const auto standard = static_cast<std::size_t>(matrix) / 2;
  const double red = std::array{0.299, 0.2126, 0.2627}[standard];
  const double blue = std::array{0.114, 0.0722, 0.0593}[standard];
  const double green = 1 - red - blue;
  const bool is_limited = static_cast<int>(matrix) % 2 == 0;
  const int unit = 1 << (bits - 8);
  const double chroma = 2 * 255.0 / (is_limited ? 224 * unit : 256 * unit - 1);
  return {.least_luma = 0,
          .black = is_limited ? 16 * unit : 0,
          .no_chroma = 128 * unit,
          .luma = fixed(255.0 / (is_limited ? 219 * unit : 256 * unit - 1)),
          .v_to_red = fixed(chroma * (1 - red)),
          .u_to_green = -fixed(chroma * (1 - blue) * blue / green),
          .v_to_green = -fixed(chroma * (1 - red) * red / green),
          .u_to_blue = fixed(chroma * (1 - blue))};
}

inline constexpr auto yuv_matrices = []() consteval {
  std::array<std::array<YuvWeights, 2>, 6> all{};
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i] = {derive_yuv_weights(static_cast<YuvMatrix>(i), 8), derive_yuv_weights(static_cast<YuvMatrix>(i), 10)};
  }
  // OpenCV has three decimals: 1.164, 1.596, -0.391, -0.813 and 2.018. Unlike the standard, it stops luma at black.
  all[0][0] = {16, 16, 128, 1220542, 1673527, -409993, -852492, 2116026};
  return all;
}();

constexpr const YuvWeights& yuv_weights(YuvMatrix matrix, bool has_ten_bits) {
  return yuv_matrices[static_cast<std::size_t>(matrix)][has_ten_bits ? 1 : 0];
}

/// Writes R, G and B `stride` bytes apart. The samples have `size` bytes each.
inline void store_rgb(std::byte* rgb, Index stride, const std::array<const std::byte*, 3>& yuv, Index size,
                      const YuvWeights& weights) {
  const auto sample = [&](std::size_t k) {
    return size == 1 ? static_cast<Index>(*yuv[k]) : integer_at<std::uint16_t>(yuv[k], false) >> ten_bit_shift;
  };
  const Index grey = (larger(sample(0), weights.least_luma) - weights.black) * weights.luma + YuvWeights::half;
  const Index u = sample(1) - weights.no_chroma;
  const Index v = sample(2) - weights.no_chroma;
  const auto code = [grey](Index tint) {
    return static_cast<std::byte>(clamped((grey + tint) >> YuvWeights::fraction_bits, 0, 255));
  };
  rgb[0] = code(v * weights.v_to_red);
  rgb[stride] = code(u * weights.u_to_green + v * weights.v_to_green);
  rgb[2 * stride] = code(u * weights.u_to_blue);
}

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

inline void yuv_to_rgb(const YuvImage& in, const OutputImage& out, YuvMatrix matrix) {
  const YuvWeights& weights = yuv_weights(matrix, in.has_ten_bits());
  for_each_pixel(out, [&](Index image, Index y, Index x) {
    const Index row = in.shares_rows ? y / 2 : y;
    store_rgb(out.at(image, y, x), out.strides.channels,
              {in.y.at(image, y, x), in.u.at(image, row, x / 2), in.v.at(image, row, x / 2)}, in.y.element_bytes,
              weights);
  });
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
