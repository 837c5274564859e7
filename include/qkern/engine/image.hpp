#pragma once

#include <qkern/engine/tensor.hpp>

namespace qkern::inline QKERN_ISA::detail {

/// The extents of an HWC or NHWC tensor, or its strides. With two axes, it has one channel.
struct ImageAxes {
  Index images;
  Index height;
  Index width;
  Index channels;

  static constexpr int height_axis(const Dims& dims) { return dims.rank() == 4 ? 1 : 0; }

  static constexpr ImageAxes of(const Dims& dims) {
    const int h = height_axis(dims);
    return {h == 1 ? dims[0] : 1, dims[h], dims[h + 1], dims.rank() > 2 ? dims[h + 2] : 1};
  }

  /// As a shape, which starts with the number of images if `model` does.
  [[nodiscard]] constexpr Shape shape_like(const Shape& model) const {
    return model.rank() == 4 ? Shape{images, height, width, channels} : Shape{height, width, channels};
  }
};

/// The pixels of a tensor that is neither empty nor packed.
template <class Byte>
struct Image : ImageAxes {
  explicit Image(const Tensor<Byte>& tensor)
      : ImageAxes(of(tensor.info.shape)),
        data(tensor.data),
        element_bytes(tensor.type.bytes),
        strides(of(strides_of(tensor.info))) {}

  [[nodiscard]] Byte* at(Index image, Index y, Index x = 0, Index channel = 0) const {
    return data + (image * strides.images + y * strides.height + x * strides.width + channel * strides.channels) *
                      element_bytes;
  }

  /// Whether each row is a plain array of its pixels.
  [[nodiscard]] bool has_dense_rows() const {
    return (channels == 1 || strides.channels == 1) && (width == 1 || strides.width == channels);
  }

  /// A rectangle of each image.
  [[nodiscard]] Image part(Index x, Index y, Index columns, Index rows) const {
    Image result = *this;
    result.data = at(0, y, x);
    result.width = columns;
    result.height = rows;
    return result;
  }

  Byte* data;
  Index element_bytes;
  ImageAxes strides;
};

using InputImage = Image<const std::byte>;
using OutputImage = Image<std::byte>;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// Calls `visit(image, y, x)` for each pixel.
template <class Visit>
void for_each_pixel(const ImageAxes& extents, const Visit& visit) {
  for (Index image = 0; image < extents.images; ++image) {
    for (Index y = 0; y < extents.height; ++y) {
      for (Index x = 0; x < extents.width; ++x) visit(image, y, x);
    }
  }
}

}  // namespace qkern::inline QKERN_ISA::detail::reference
