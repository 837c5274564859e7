#pragma once

#include <qkern/engine/tensor.hpp>

#include <array>
#include <cstddef>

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

/// The most rows or columns of an image that is resized or warped. Products of two such extents cannot overflow.
inline constexpr Index max_image_extent = Index{1} << 30;

/// A rectangle of pixels.
struct Rect {
  Index x;
  Index y;
  Index width;
  Index height;
};

/// One of the eight orientations. Pixel (x, y) of the result is found by swapping x and y if it `swaps`, and then
/// counting from the source's right edge if it `flips_x`, and from its bottom if it `flips_y`.
struct Orientation {
  bool swaps = false;
  bool flips_x = false;
  bool flips_y = false;

  /// This turn, and then another of its result.
  [[nodiscard]] constexpr Orientation then(const Orientation& next) const {
    return {swaps != next.swaps, flips_x != (swaps ? next.flips_y : next.flips_x),
            flips_y != (swaps ? next.flips_x : next.flips_y)};
  }

  /// The window of the source that a window of the result shows.
  [[nodiscard]] constexpr Rect source_of(const Rect& shown, const ImageAxes& source) const {
    Rect window = swaps ? Rect{shown.y, shown.x, shown.height, shown.width} : shown;
    if (flips_x) window.x = source.width - window.x - window.width;
    if (flips_y) window.y = source.height - window.y - window.height;
    return window;
  }
};

/// The pixels of a tensor that is neither empty nor packed.
template <class Byte>
struct Image : ImageAxes {
  Image(const ImageAxes& extents, Byte* first, Index size, const ImageAxes& distances)
      : ImageAxes(extents), data(first), element_bytes(size), strides(distances) {}
  explicit Image(const Tensor<Byte>& tensor)
      : Image(of(tensor.info.shape), tensor.data, tensor.type.bytes, of(strides_of(tensor.info))) {
    // An axis of extent 1 may have any stride, even one whose products overflow.
    if (images == 1) strides.images = 0;
    if (channels == 1) strides.channels = 1;
    if (width == 1) strides.width = channels;
    if (height == 1) strides.height = 0;
  }

  [[nodiscard]] Index pixel_bytes() const { return channels * element_bytes; }

  [[nodiscard]] Byte* at(Index image, Index y, Index x = 0, Index channel = 0) const {
    return data + (image * strides.images + y * strides.height + x * strides.width + channel * strides.channels) *
                      element_bytes;
  }

  /// Whether each row is a plain array of its pixels.
  [[nodiscard]] bool has_dense_rows() const {
    return (channels == 1 || strides.channels == 1) && (width == 1 || strides.width == channels);
  }

  /// A rectangle of each image.
  [[nodiscard]] Image part(const Rect& window) const {
    return {{images, window.height, window.width, channels}, at(0, window.y, window.x), element_bytes, strides};
  }

  /// One of the images.
  [[nodiscard]] Image only(Index image) const {
    return {{1, height, width, channels}, at(image, 0), element_bytes, strides};
  }

  /// Some of the channels.
  [[nodiscard]] Image with_channels(Index first, Index count) const {
    return {{images, height, width, count}, at(0, 0, 0, first), element_bytes, strides};
  }

  /// The same pixels in another orientation.
  [[nodiscard]] Image turned(const Orientation& turn) const {
    Byte* const corner = at(0, turn.flips_y ? height - 1 : 0, turn.flips_x ? width - 1 : 0);
    const Index down = turn.flips_y ? -strides.height : strides.height;
    const Index across = turn.flips_x ? -strides.width : strides.width;
    if (!turn.swaps) return {*this, corner, element_bytes, {strides.images, down, across, strides.channels}};
    return {{images, width, height, channels}, corner, element_bytes, {strides.images, across, down, strides.channels}};
  }

  Byte* data;
  Index element_bytes;
  ImageAxes strides;
};

using InputImage = Image<const std::byte>;
using OutputImage = Image<std::byte>;

/// A dense pixel of up to four channels of any type.
using PixelBytes = std::array<std::byte, 4 * sizeof(ElementBytes)>;

}  // namespace qkern::inline QKERN_ISA::detail

namespace qkern::inline QKERN_ISA::detail::reference {

/// The first of some images, seen from pixel (x, y), with one colour all around it.
struct BorderedImage {
  InputImage image;
  Index x;
  Index y;
  PixelBytes border;

  [[nodiscard]] const std::byte* at(Index /*image*/, Index row, Index column, Index channel) const {
    const bool is_inside = y + row >= 0 && y + row < image.height && x + column >= 0 && x + column < image.width;
    return is_inside ? image.at(0, y + row, x + column, channel) : border.data() + channel * image.element_bytes;
  }
};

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
