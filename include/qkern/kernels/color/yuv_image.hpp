// Every way in which a frame can be given, as three images.
#pragma once

#include <qkern/kernels/color/checks.hpp>

namespace qkern::inline QKERN_ISA::detail {

struct YuvImage {
  explicit YuvImage(const YuvFrame& frame)
      : y(PlaneLayout(frame, 0).image()),
        u(PlaneLayout(frame, 1).image()),
        v(PlaneLayout(frame, 2).image()),
        shares_rows(frame.sampling != YuvSampling::Yuv422) {}

  /// From luma, and chroma with two channels.
  YuvImage(const InputImage& luma, const InputImage& pairs, YuvFormat format)
      : y(luma),
        u(pairs.with_channels(v_is_first(format) ? 1 : 0, 1)),
        v(pairs.with_channels(v_is_first(format) ? 0 : 1, 1)),
        shares_rows(!is_packed_yuv(format)) {}

  /// From one tensor.
  YuvImage(const InputImage& all, YuvFormat format) : YuvImage(luma_of(all, format), pairs_of(all, format), format) {}

  [[nodiscard]] bool has_ten_bits() const { return y.element_bytes == 2; }

  InputImage y;
  InputImage u;
  InputImage v;
  bool shares_rows;  // Whether two rows have the same chroma, as two columns always do.

 private:
  static bool v_is_first(YuvFormat format) { return format == YuvFormat::NV21 || format == YuvFormat::YV12; }

  static InputImage luma_of(const InputImage& all, YuvFormat format) {
    if (is_packed_yuv(format)) return all.with_channels(format == YuvFormat::YUYV ? 0 : 1, 1);
    return all.part({0, 0, all.width, all.height / 3 * 2});
  }

  static InputImage pairs_of(const InputImage& all, YuvFormat format) {
    const Index rows = all.height / 3;
    const Index columns = all.width / 2;
    InputImage pairs = is_packed_yuv(format) ? all.with_channels(format == YuvFormat::YUYV ? 1 : 0, 1)
                                             : all.part({0, 2 * rows, all.width, rows});
    pairs.width = columns;
    pairs.channels = 2;
    pairs.strides = is_planar_yuv(format)
                        ? ImageAxes{all.strides.images, columns, 1, rows * columns}
                        : ImageAxes{all.strides.images, all.strides.height, 2 * all.strides.width, all.strides.width};
    return pairs;
  }
};

}  // namespace qkern::inline QKERN_ISA::detail
