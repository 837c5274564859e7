// Random images for the camera kernels, and their results in real numbers.
#pragma once

#include "support/random.hpp"

#include <cmath>

namespace qkern::test {

/// A pixel's place in an HWC or NHWC tensor.
struct PixelPlace {
  Index image, y, x, channel;
};

struct Frames {
  Index images, height, width, channels;
  bool is_batch = false;

  [[nodiscard]] Shape shape() const {
    return is_batch ? Shape{images, height, width, channels} : Shape{height, width, channels};
  }
  [[nodiscard]] Frames sized(Index rows, Index columns) const { return {images, rows, columns, channels, is_batch}; }
  [[nodiscard]] Frames with_channels(Index count) const { return {images, height, width, count, is_batch}; }
  [[nodiscard]] std::size_t position(Index image, Index y, Index x, Index channel) const {
    return static_cast<std::size_t>(((image * height + y) * width + x) * channels + channel);
  }

  template <class Make>
  [[nodiscard]] auto map(const Make& make) const {
    std::vector<decltype(make(PixelPlace{}))> result;
    for (Index i = 0; i < images * height * width * channels; ++i) {
      const Index pixel = i / channels;
      result.push_back(make(PixelPlace{pixel / width / height, pixel / width % height, pixel % width, i % channels}));
    }
    return result;
  }
};

inline Frames random_frames(Random& random, Index most_channels) {
  const bool is_batch = random.one_in(4);
  const Index width = random.one_in(12) ? random.between(700, 1700) : random.between(1, random.one_in(3) ? 12 : 90);
  return {is_batch ? 2 : 1, random.between(1, width > 90 ? 2 : 6), width, random.between(1, most_channels), is_batch};
}

/// Dense, with padding after each row but the last, or with any strides.
inline Tensor frame_tensor(Random& random, DataType type, const Frames& frames, const Parameters& parameters = {}) {
  const Index row = frames.width * frames.channels + random.between(1, 9);
  const Frames padded{row * frames.height, row, frames.channels, 1, frames.is_batch};
  const int layout = random.below(5);
  const Dims strides = layout == 0 ? random.strides(frames.shape()) : layout < 3 ? padded.shape() : Dims{};
  Tensor tensor(type, frames.shape(), parameters, strides,
                random.one_in(3) ? GuardedBuffer::Flush::Start : GuardedBuffer::Flush::End);
  random.fill_with_bits(tensor);
  return tensor;
}

inline DataType unpacked_type(Random& random) {
  if (random.one_in(2)) return DataType::QAsymmU8;
  return random.type_where([](const Spec& spec) { return spec.bits >= 8; });
}

/// Bilinear interpolation between pixel centres, in real numbers.
inline double exact_bilinear(const Tensor& in, const Frames& from, const Frames& to, const PixelPlace& at) {
  const auto centre = [](Index i, Index source, Index size) {
    return std::clamp((double(i) + 0.5) * double(source) / double(size) - 0.5, 0.0, double(source - 1));
  };
  const double y = centre(at.y, from.height, to.height);
  const double x = centre(at.x, from.width, to.width);
  double sum = 0;
  for (auto row = Index(y); row <= Index(std::ceil(y)); ++row) {
    for (auto column = Index(x); column <= Index(std::ceil(x)); ++column) {
      const double weight = (1 - std::abs(y - double(row))) * (1 - std::abs(x - double(column)));
      sum += weight * double{in.real(from.position(at.image, row, column, at.channel))};
    }
  }
  return sum;
}

/// Solves Y = Kr R + Kg G + Kb B, with U and V as scaled differences of blue and red from Y.
inline double exact_rgb(YuvMatrix matrix, double y, double u, double v, Index channel) {
  const bool is_601 = matrix == YuvMatrix::Bt601Limited || matrix == YuvMatrix::Bt601Full;
  const bool is_limited = matrix == YuvMatrix::Bt601Limited || matrix == YuvMatrix::Bt709Limited;
  const double kr = is_601 ? 0.299 : 0.2126;
  const double kb = is_601 ? 0.114 : 0.0722;
  const double luma = is_limited ? std::max(y - 16, 0.0) / 219 : y / 255;
  const double red = luma + (v - 128) / (is_limited ? 112 : 127.5) * (1 - kr);
  const double blue = luma + (u - 128) / (is_limited ? 112 : 127.5) * (1 - kb);
  return 255 * (channel == 0 ? red : channel == 2 ? blue : (luma - kr * red - kb * blue) / (1 - kr - kb));
}

}  // namespace qkern::test
