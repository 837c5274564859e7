// Random images for the image kernels, and their results in real numbers.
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
  [[nodiscard]] std::size_t position(const PixelPlace& at) const { return position(at.image, at.y, at.x, at.channel); }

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

/// An input, and another size for it. Either axis may keep its extent, or shrink by a whole factor.
inline std::pair<Frames, Frames> resized_frames(Random& random, Index most_channels) {
  Frames from = random_frames(random, most_channels);
  const bool is_wide = from.width > 90;
  if (!is_wide && random.one_in(2)) from.height = random.between(1, 50);
  const auto extent = [&](Index source, Index most) {
    return random.one_in(5) ? std::max<Index>(source / random.between(1, 3), 1) : random.between(1, most);
  };
  const Index width = extent(from.width, random.one_in(15) ? 900 : 70);
  return {from, from.sized(extent(from.height, is_wide || width > 70 ? 3 : 25), width)};
}

/// Dense, with padding after each row but the last, as planes, with a spare channel, or with any strides.
inline Dims frame_strides(Random& random, const Frames& frames) {
  const int layout = random.below(8);
  const Index pixel = frames.channels + (layout == 1 ? 1 : 0);
  const Index row = frames.width * pixel + random.between(1, 9);
  const Index plane = frames.height * frames.width;
  if (layout == 0) return random.strides(frames.shape());
  if (layout < 4) return Frames{row * frames.height, row, pixel, 1, frames.is_batch}.shape();
  return layout == 4 ? Frames{plane * frames.channels, frames.width, 1, plane, frames.is_batch}.shape() : Dims{};
}

inline Tensor frame_tensor(Random& random, DataType type, const Frames& frames, const Parameters& parameters = {},
                           bool may_go_backwards = false) {
  Dims strides = frame_strides(random, frames);
  if (may_go_backwards && random.one_in(4)) strides = random.reversed(frames.shape(), strides);
  Tensor tensor(type, frames.shape(), parameters, strides,
                random.one_in(3) ? GuardedBuffer::Flush::Start : GuardedBuffer::Flush::End);
  random.fill_with_bits(tensor);
  return tensor;
}

inline Tensor input_frame(Random& random, DataType type, const Frames& frames) {
  return frame_tensor(random, type, frames, {}, true);
}

/// A type that every filter takes.
inline DataType weighted_type(Random& random) {
  using enum DataType;
  return random.one_in(2) ? QAsymmU8
                          : random.pick(std::array{QAsymmS8, QAsymmU16, QSymmS16, Float32, Float16, BFloat16});
}

/// By any valid rules.
inline Resize random_resize(Random& random, const Frames& to) {
  using namespace resampling;
  Resize how{to.width, to.height, Interpolation(random.below(5)), true,
             random.pick(std::array{pillow, torchvision, opencv, plain})};
  if (!random.one_in(4)) return how;
  const bool moves = how.interpolation != Interpolation::Area && random.one_in(2);
  how.resampling = {CoordinateMode(moves ? random.below(6) : 0),
                    NearestRule(random.between(moves ? 4 : 0, 8)),
                    ResizeArithmetic(random.below(4)),
                    random.one_in(2),
                    random.one_in(2),
                    std::uint8_t(random.between(2, 4)),
                    random.uniform(-1, 0)};
  return how;
}

/// Turns, scales and shears about a point in or near the image.
inline PointMap random_map(Random& random, const Frames& from) {
  const double most = random.pick(std::array{0.3, 1.0, 1.5, 4.0, 40.0, 3000.0});
  const auto slope = [&] { return random.one_in(6) ? 0.0 : double{random.uniform(-most, most)}; };
  const auto start = [&](Index extent) { return double{random.uniform(-5, double(extent) + 5)}; };
  return {slope(), slope(), start(from.width), slope(), slope(), start(from.height)};
}

inline DataType unpacked_type(Random& random) {
  if (random.one_in(2)) return DataType::QAsymmU8;
  return random.type_where([](const Spec& spec) { return spec.bits >= 8; });
}

/// Solves Y = Kr R + Kg G + Kb B, with U and V as scaled differences of blue and red from Y.
inline double exact_rgb(YuvMatrix matrix, int bits, const std::array<double, 3>& yuv, Index channel) {
  using enum YuvMatrix;
  const bool is_601 = matrix == Bt601Limited || matrix == Bt601Full;
  const bool is_709 = matrix == Bt709Limited || matrix == Bt709Full;
  const bool is_limited = matrix == Bt601Limited || matrix == Bt709Limited || matrix == Bt2020Limited;
  const double kr = is_601 ? 0.299 : is_709 ? 0.2126 : 0.2627;
  const double kb = is_601 ? 0.114 : is_709 ? 0.0722 : 0.0593;
  const double unit = bits == 10 ? 4 : 1;
  const double y = matrix == Bt601Limited && bits == 8 ? std::max(yuv[0], 16.0) : yuv[0];  // As in OpenCV.
  const double luma = is_limited ? (y / unit - 16) / 219 : y / (256 * unit - 1);
  const auto difference = [&](double c) { return 2 * (c - 128 * unit) / (is_limited ? 224 * unit : 256 * unit - 1); };
  const double red = luma + difference(yuv[2]) * (1 - kr);
  const double blue = luma + difference(yuv[1]) * (1 - kb);
  return 255 * (channel == 0 ? red : channel == 2 ? blue : (luma - kr * red - kb * blue) / (1 - kr - kb));
}

}  // namespace qkern::test
