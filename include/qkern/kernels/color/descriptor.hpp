#pragma once

#include <qkern/core/yuv_frame.hpp>

#include <cstdint>

namespace qkern {

/// How Y, U and V relate to R, G and B. In limited range, black is Y = 16 and white is Y = 235, times 4 for ten bits.
enum class YuvMatrix : std::uint8_t {
  Bt601Limited,   ///< Standard-definition video. With 8 bits, it gives the bytes of OpenCV's `cvtColor`.
  Bt601Full,      ///< JPEG, and most phone cameras.
  Bt709Limited,   ///< High-definition video.
  Bt709Full,      ///< The same in full range.
  Bt2020Limited,  ///< Ultra-high-definition and HDR video, with non-constant luminance.
  Bt2020Full,     ///< The same in full range.
};

/// Describes `yuv_to_rgb`.
struct YuvToRgb {
  static constexpr const char* kernel = "yuv_to_rgb";  ///< Its name in messages and plans.

  YuvFormat format = YuvFormat::NV12;          ///< How a tensor holds the frame. A `YuvFrame` says that itself.
  YuvMatrix matrix = YuvMatrix::Bt601Limited;  ///< The coefficients and the range.
};

}  // namespace qkern
