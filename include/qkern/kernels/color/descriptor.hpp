#pragma once

#include <cstdint>

namespace qkern {

/// The order of the two chroma bytes that each 2 by 2 pixels share.
enum class YuvFormat : std::uint8_t {
  NV12,  ///< U, then V.
  NV21,  ///< V, then U.
};

/// How Y, U and V relate to R, G and B. In limited range, black is Y = 16 and white is Y = 235.
enum class YuvMatrix : std::uint8_t {
  Bt601Limited,  ///< Standard-definition video. Gives the bytes of OpenCV's `cvtColor`.
  Bt601Full,     ///< JPEG, and most phone cameras.
  Bt709Limited,  ///< High-definition video.
  Bt709Full,     ///< The same in full range.
};

/// Describes `yuv_to_rgb`.
struct YuvToRgb {
  static constexpr const char* kernel = "yuv_to_rgb";  ///< Its name in messages and plans.

  YuvFormat format = YuvFormat::NV12;          ///< The order of U and V.
  YuvMatrix matrix = YuvMatrix::Bt601Limited;  ///< The coefficients and the range.
};

}  // namespace qkern
