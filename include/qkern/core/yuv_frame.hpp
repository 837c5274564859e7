// A frame as a camera or a video decoder delivers it.
#pragma once

#include <qkern/core/view.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace qkern {

/// How one buffer holds a frame.
enum class YuvFormat : std::uint8_t {
  NV12,  ///< Rows of luma, and then rows of U and V in pairs.
  NV21,  ///< The same, with V first in each pair.
  I420,  ///< Rows of luma, then rows of U, and then rows of V.
  YV12,  ///< The same, with V before U.
  YUYV,  ///< Each two pixels are Y, U, Y, V.
  UYVY,  ///< Each two pixels are U, Y, V, Y.
  P010,  ///< As NV12, with samples of 16 bits.
};

/// Which pixels share a U and a V, and how wide a sample is.
enum class YuvSampling : std::uint8_t {
  Yuv420,        ///< Each 2 by 2 pixels, and 8 bits.
  Yuv422,        ///< Each 2 pixels of a row, and 8 bits.
  Yuv420TenBit,  ///< Each 2 by 2 pixels, and ten bits at the top of 16.
};

/// One of Y, U and V, in a buffer that someone else owns.
class YuvPlane {
 public:
  /// No samples.
  QKERN_ISA_TAG constexpr YuvPlane() noexcept {}  // NOLINT(modernize-use-equals-default): that would lose the tag.

  /// The buffer is any contiguous range. It starts at the first sample, and may end at the last. Both strides are in
  /// bytes, as cameras give them. A pixel stride of 0 means that the samples lie side by side.
  template <class Range>
  QKERN_ISA_TAG YuvPlane(Range&& buffer, Index row_stride, Index pixel_stride = 0) noexcept
      : row_stride_(row_stride), pixel_stride_(pixel_stride) {
    const auto samples = detail::borrow<Range>(buffer);
    data_ = reinterpret_cast<const std::byte*>(samples.data());
    size_ = static_cast<Index>(samples.size_bytes());
  }

  /// The first sample.
  [[nodiscard]] constexpr const std::byte* data() const noexcept { return data_; }
  /// The bytes in the buffer.
  [[nodiscard]] constexpr Index size() const noexcept { return size_; }
  /// The bytes from one row to the next.
  [[nodiscard]] constexpr Index row_stride() const noexcept { return row_stride_; }
  /// The bytes from one sample to the next, or 0.
  [[nodiscard]] constexpr Index pixel_stride() const noexcept { return pixel_stride_; }

  /// Another plane in the same buffer, which starts `offset` bytes later. It is empty if the buffer ends before that.
  QKERN_ISA_TAG [[nodiscard]] constexpr YuvPlane from(Index offset, Index row_stride,
                                                      Index pixel_stride) const noexcept {
    const Index skipped = offset >= 0 && offset <= size_ ? offset : size_;
    YuvPlane later = *this;
    later.data_ += skipped;
    later.size_ -= skipped;
    later.row_stride_ = row_stride;
    later.pixel_stride_ = pixel_stride;
    return later;
  }

 private:
  const std::byte* data_ = nullptr;
  Index size_ = 0;
  Index row_stride_ = 0;
  Index pixel_stride_ = 0;
};

/// Three planes, each wherever it lies. Where an extent is odd, the last row or column has chroma of its own.
/// Nothing is checked until a kernel gets the frame.
struct YuvFrame {
  Index width = 0;                             ///< In pixels.
  Index height = 0;                            ///< In pixels.
  YuvPlane y{};                                ///< Luma.
  YuvPlane u{};                                ///< Blue chroma.
  YuvPlane v{};                                ///< Red chroma.
  YuvSampling sampling = YuvSampling::Yuv420;  ///< What the planes hold.

  /// A frame of NV12, NV21 or P010 whose luma and whose pairs of chroma lie apart. Any other format has no chroma.
  QKERN_ISA_TAG static constexpr YuvFrame of_planes(YuvFormat format, Index width, Index height, const YuvPlane& luma,
                                                    const YuvPlane& pairs) noexcept {
    if (format != YuvFormat::NV12 && format != YuvFormat::NV21 && format != YuvFormat::P010)
      return {width, height, luma};
    const Index size = format == YuvFormat::P010 ? 2 : 1;
    const YuvPlane first = pairs.from(0, pairs.row_stride(), 2 * size);
    const YuvPlane second = pairs.from(size, pairs.row_stride(), 2 * size);
    if (format == YuvFormat::NV21) return {width, height, luma, second, first};
    return {width, height, luma, first, second, size == 2 ? YuvSampling::Yuv420TenBit : YuvSampling::Yuv420};
  }

  /// A frame in one buffer. `row_stride` is that of the first plane, in bytes, and 0 means that rows have no padding.
  /// The chroma rows of I420 and YV12 have half of it, and those of the other formats all of it, rounded up to a whole
  /// number of chroma samples.
  template <class Range>
  QKERN_ISA_TAG static YuvFrame of_buffer(YuvFormat format, Range&& buffer, Index width, Index height,
                                          Index row_stride = 0) noexcept {
    return within(format, YuvPlane(static_cast<Range&&>(buffer), row_stride), width, height);
  }

  /// What to start a `Pipeline` from. It stands for any frame of this size.
  QKERN_ISA_TAG [[nodiscard]] constexpr TensorInfo info() const noexcept {
    return {.type = DataType::QAsymmU8, .shape = {height, width, 3}};
  }

 private:
  QKERN_ISA_TAG static constexpr YuvFrame within(YuvFormat format, const YuvPlane& all, Index width,
                                                 Index height) noexcept {
    constexpr Index most = Index{1} << 30;  // So that nothing overflows before the frame is refused.
    const Index columns = detail::clamped(width, 0, most);
    const Index rows = detail::clamped(height, 0, most);
    const Index given = detail::clamped(all.row_stride(), -most, 4 * most);
    if (format == YuvFormat::YUYV || format == YuvFormat::UYVY) {
      const Index stride = given != 0 ? given : (columns + 1) / 2 * 4;
      const Index u_at = format == YuvFormat::YUYV ? 1 : 0;
      return {width,
              height,
              all.from(1 - u_at, stride, 2),
              all.from(u_at, stride, 4),
              all.from(u_at + 2, stride, 4),
              YuvSampling::Yuv422};
    }
    const Index size = format == YuvFormat::P010 ? 2 : 1;
    const Index stride = given != 0 ? given : columns * size;
    const Index half = (stride / size + 1) / 2 * size;
    const YuvPlane luma = all.from(0, stride, 0);
    const YuvPlane first = all.from(rows * stride, half, 0);
    const YuvPlane second = first.from((rows + 1) / 2 * half, half, 0);
    if (format == YuvFormat::I420) return {width, height, luma, first, second};
    if (format == YuvFormat::YV12) return {width, height, luma, second, first};
    return of_planes(format, width, height, luma, first.from(0, 2 * half, 0));
  }
};

}  // namespace qkern
