// A camera's frame in any layout, with each buffer in guarded memory.
#pragma once

#include "support/frames.hpp"

#include <deque>

namespace qkern::test {

class RandomFrame {
 public:
  explicit RandomFrame(Random& random) {
    const Index width = random.between(1, random.one_in(4) ? 12 : 150);
    const Index height = random.between(1, random.one_in(2) ? 6 : 80);
    const auto format = YuvFormat(random.below(7));
    const Index size = format == YuvFormat::P010 ? 2 : 1;
    const Index columns = (width + 1) / 2;
    const Index rows = (height + 1) / 2;
    const auto plane = [&](Index count, Index row_bytes, Index pixel_stride = 0) {
      const Index stride = row_bytes + size * random.between(0, 5);
      return YuvPlane(buffer(random, (count - 1) * stride + row_bytes), stride, pixel_stride);
    };
    const bool has_pairs = format <= YuvFormat::NV21 || size == 2;
    if (random.one_in(3)) {  // Each plane by itself, with a stride of its own between samples.
      const auto spaced = [&](Index count, Index samples) {
        const Index spacing = size * random.pick(std::array{1, 1, 2, 3});
        return plane(count, (samples - 1) * spacing + size, spacing);
      };
      const auto sampling = size == 2 ? YuvSampling::Yuv420TenBit : YuvSampling(random.below(2));
      const Index chroma_rows = sampling == YuvSampling::Yuv422 ? height : rows;
      frame = {width,   height, spaced(height, width), spaced(chroma_rows, columns), spaced(chroma_rows, columns),
               sampling};
    } else if (has_pairs && random.one_in(2)) {
      const YuvPlane luma = plane(height, width * size);
      frame = YuvFrame::of_planes(format, width, height, luma, plane(rows, 2 * columns * size));
    } else {
      const bool is_packed = format == YuvFormat::YUYV || format == YuvFormat::UYVY;
      const Index bytes = is_packed ? 4 * columns * height : (width * height + 2 * columns * rows) * size;
      frame = YuvFrame::of_buffer(format, buffer(random, bytes), width, height);
    }
  }

  [[nodiscard]] Frames rgb() const { return {1, frame.height, frame.width, 3}; }
  [[nodiscard]] int bits() const { return frame.sampling == YuvSampling::Yuv420TenBit ? 10 : 8; }

  /// Y, U and V at a pixel.
  [[nodiscard]] std::array<double, 3> samples(Index y, Index x) const {
    const auto read = [&](const YuvPlane& plane, Index row, Index column) {
      const std::size_t size = bits() == 10 ? 2 : 1;
      std::uint16_t value = 0;
      const Index spacing = plane.pixel_stride() > 0 ? plane.pixel_stride() : Index(size);
      std::memcpy(&value, plane.data() + row * plane.row_stride() + column * spacing, size);
      return double(size == 2 ? value >> 6 : value);
    };
    const Index row = frame.sampling == YuvSampling::Yuv422 ? y : y / 2;
    return {read(frame.y, y, x), read(frame.u, row, x / 2), read(frame.v, row, x / 2)};
  }

  YuvFrame frame;

 private:
  std::span<std::byte> buffer(Random& random, Index bytes) {
    const auto flush = random.one_in(3) ? GuardedBuffer::Flush::Start : GuardedBuffer::Flush::End;
    const std::span<std::byte> memory = buffers_.emplace_back(std::size_t(bytes), flush).bytes();
    for (std::byte& byte : memory) byte = std::byte(random.bits());
    return memory;
  }

  std::deque<GuardedBuffer> buffers_;
};

}  // namespace qkern::test
