#pragma once

#include <qkern/qkern.hpp>

#include <cstdint>
#include <span>

/// Quantizes 2x3 values, transposes them, and adds a column, in three buffers of nine codes.
inline bool three_kernels(std::span<const float> x, std::span<std::int8_t> codes) {
  constexpr auto s8 = qkern::DataType::QAsymmS8;
  const qkern::Quantization model{.scale = 0.1f, .zero_point = 1};
  const auto quantized = qkern::view<s8>(codes.subspan(0, 9), {2, 3}, model);
  const auto turned = qkern::view<s8>(codes.subspan(9, 9), {3, 2}, model);
  const auto padded = qkern::view<s8>(codes.subspan(18, 9), {3, 3}, model);
  return qkern::quantize(qkern::view<qkern::DataType::Float32>(x, {2, 3}), quantized).ok() &&
         qkern::permute(quantized, turned, {1, 0}).ok() && qkern::pad(turned, padded, {.after = {0, 1}}).ok();
}
