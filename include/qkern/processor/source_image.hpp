#pragma once

#include <qkern/pipeline.hpp>

#include <optional>

namespace qkern::inline QKERN_ISA {

/// An image for an `ImageProcessor`. It borrows the pixels.
class SourceImage {
 public:
  /// `[H, W, C]` of `QAsymmU8` with any strides: grey, RGB or RGBA. `orient` sets it upright first.
  template <TensorView View>
  SourceImage(const View& pixels, const Orient& orient = {}) : pixels_(pixels), orient_(orient) {}

  /// The same with no pixels, which is enough to plan.
  SourceImage(const TensorInfo& info, const Orient& orient = {}) : pixels_({}, info), orient_(orient) {}

  /// A camera's frame.
  SourceImage(const YuvFrame& frame, YuvMatrix matrix = YuvMatrix::Bt601Limited, const Orient& orient = {})
      : pixels_({}, frame.info()), frame_(frame), matrix_(matrix), orient_(orient) {}

  /// The same image, to be treated as transformers treats an array or a tensor, and not a PIL image. That matters only
  /// under torchvision, which then rounds translucent pixels in another way.
  [[nodiscard]] SourceImage as_array() const {
    SourceImage copy = *this;
    copy.is_array_ = true;
    return copy;
  }

  /// Whether it came from `as_array`.
  [[nodiscard]] bool is_array() const noexcept { return is_array_; }
  /// The pixels. For a frame, it has only the shape.
  [[nodiscard]] const AnyConstView& pixels() const noexcept { return pixels_; }
  /// Null unless it is a frame.
  [[nodiscard]] const YuvFrame* frame() const noexcept { return frame_ ? &*frame_ : nullptr; }
  /// How a frame becomes RGB.
  [[nodiscard]] YuvMatrix matrix() const noexcept { return matrix_; }
  /// What sets it upright.
  [[nodiscard]] const Orient& orient() const noexcept { return orient_; }

 private:
  AnyConstView pixels_;
  std::optional<YuvFrame> frame_;
  YuvMatrix matrix_ = YuvMatrix::Bt601Limited;
  Orient orient_;
  bool is_array_ = false;
};

}  // namespace qkern::inline QKERN_ISA
