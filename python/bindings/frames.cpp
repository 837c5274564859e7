// Camera frames, and their conversion to RGB.
#include "arrays.hpp"
#include "choices.hpp"
#include "kernel.hpp"
#include "threaded_context.hpp"

namespace qkern::python {
namespace {

using PlaneArray = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;

YuvFormat format_named(std::string_view name) {
  return choose<YuvFormat>("format", name,
                           {{"nv12", YuvFormat::NV12},
                            {"nv21", YuvFormat::NV21},
                            {"i420", YuvFormat::I420},
                            {"yv12", YuvFormat::YV12},
                            {"yuyv", YuvFormat::YUYV},
                            {"uyvy", YuvFormat::UYVY},
                            {"p010", YuvFormat::P010}});
}

YuvPlane plane_of(const PlaneArray& array) {
  const auto size = static_cast<Index>(array.itemsize());
  const AnyConstView samples = view_of<const std::byte>(
      StridedArray<const std::byte>(array),
      {size == 2 ? DataType::QAsymmU16 : DataType::QAsymmU8, {array.shape(0), array.shape(1)}});
  const Dims& strides = samples.info().strides;
  // A single row has no stride of its own, but the library wants one that passes the row.
  const Index row_stride = array.shape(0) > 1 ? strides[0] : strides[1] * samples.info().shape[1];
  return {samples.buffer(), row_stride * size, strides[1] * size};
}

/// The planes' shapes and types already agree.
YuvFrame frame_of_planes(const PlaneArray& y, const PlaneArray& u, const PlaneArray& v) {
  YuvFrame frame{static_cast<Index>(y.shape(1)), static_cast<Index>(y.shape(0)), plane_of(y), plane_of(u), plane_of(v)};
  if (y.itemsize() == 2) {
    frame.sampling = YuvSampling::Yuv420TenBit;
  } else if (u.shape(0) == y.shape(0)) {
    frame.sampling = YuvSampling::Yuv422;
  }
  return frame;
}

YuvFrame frame_of_buffer(const DenseArray<const std::uint8_t>& bytes, std::string_view format, Index width,
                         Index height, Index row_stride) {
  return YuvFrame::of_buffer(format_named(format), span_of(bytes), width, height, row_stride);
}

}  // namespace

void bind_frames(nb::module_& module) {
  nb::class_<YuvFrame>(module, "YuvFrame")
      .def_static("of_planes", &frame_of_planes, "y"_a.noconvert(), "u"_a.noconvert(), "v"_a.noconvert(),
                  nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>(), nb::keep_alive<0, 3>())
      .def_static("of_buffer", &frame_of_buffer, "buffer"_a.noconvert(), "format"_a, "width"_a, "height"_a,
                  "row_stride"_a, nb::keep_alive<0, 1>())
      .def_prop_ro("info", &YuvFrame::info)
      .def(
          "to_rgb",
          [](const YuvFrame& frame, const AnyView& out, std::string_view matrix, ThreadedContext& context) {
            require(yuv_to_rgb(frame, out, {.matrix = matrix_named(matrix)}, context.get()));
          },
          "out"_a, "matrix"_a, "context"_a, ReleasesGil());
  module.def(
      "yuv_to_rgb",
      [](std::string_view format, std::string_view matrix) {
        return keeping_type(YuvToRgb{format_named(format), matrix_named(matrix)}, yuv_to_rgb);
      },
      "format"_a, "matrix"_a);
}

}  // namespace qkern::python
