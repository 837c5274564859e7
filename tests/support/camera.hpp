// What the tests of the image kernels share.
#pragma once

#include <qkern/pipeline.hpp>

#include "support/random_frame.hpp"

#include <cmath>

namespace qkern::test {

/// What the reference writes, which every target must then match.
template <class Kernel>
void require_same_on_all_targets(Tensor& out, const Kernel& kernel) {
  REQUIRE(kernel(Context{.target = Target::Reference}).ok());
  std::vector<Bits> expected;
  for (std::size_t i = 0; i < out.size(); ++i) expected.push_back(out.bits(i));
  require_bits(out, expected, kernel);
}

/// An output that must come through every refusal unchanged.
struct CameraRefusals {
  static constexpr DataType u8 = DataType::QAsymmU8;

  std::vector<std::uint8_t> source = std::vector<std::uint8_t>(256, 1);
  std::vector<std::uint8_t> sink = std::vector<std::uint8_t>(256, 7);
  std::array<float, 3> scales = {1, 2, 3};

  AnyView in(const Shape& shape, DataType type = u8, const Quantization& q = {}) {
    return view(source, {type, shape, q});
  }
  AnyView out(const Shape& shape, DataType type = u8, const Quantization& q = {}) {
    return view(sink, {type, shape, q});
  }

  void expect(const Status& status, const std::string& message) const {
    CHECK_EQ(status.code(), StatusCode::InvalidArgument);
    CHECK_EQ(std::string(status.message()), message);
    CHECK_EQ(sink, std::vector<std::uint8_t>(256, 7));
  }

  static Status call(AnyView from, AnyView to, const Crop& d) { return crop(from, to, d); }
  static Status call(AnyView from, AnyView to, const SelectChannels& d) { return select_channels(from, to, d); }
  static Status call(AnyView from, AnyView to, const YuvToRgb& d) { return yuv_to_rgb(from, to, d); }
  static Status call(AnyView from, AnyView to, const Resize& d) { return resize(from, to, d); }
  static Status call(AnyView from, AnyView to, const CenterCrop& d) { return center_crop(from, to, d); }
  static Status call(AnyView from, AnyView to, const PadToMultiple& d) { return pad_to_multiple(from, to, d); }
  static Status call(AnyView from, AnyView to, const Orient& d) { return orient(from, to, d); }
  static Status call(AnyView from, AnyView to, const Warp& d) { return warp(from, to, d); }
  static Status call(AnyView from, AnyView to, const Reshape& d) { return reshape(from, to, d); }
  static Status call(AnyView from, AnyView to, const Letterbox& d) { return letterbox(from, to, d).status(); }

  /// The kernel and `output_info` must refuse alike.
  template <class Descriptor>
  void expect(AnyView from, const Descriptor& descriptor, const std::string& message) {
    expect(call(from, out({1, 1, 3}), descriptor), message);
    expect(output_info(from.info(), descriptor).status(), message);
  }

  /// For a descriptor that makes [2, 2, 3] of `shape`.
  template <class Descriptor>
  void expect_same_codes(const Shape& shape, const Descriptor& descriptor, const std::string& kernel) {
    const auto with = [&](AnyView to) { return call(in(shape), to, descriptor); };
    expect(with(out({2, 3, 2})), kernel + ": out: shape must be [2, 2, 3], but is [2, 3, 2]");
    expect(with(out({2, 2, 3}, DataType::QAsymmS8)), kernel + ": out: type must be QAsymmU8, but is QAsymmS8");
    expect(with(out({2, 2, 3}, u8, {.zero_point = 1})), kernel + ": out: scale and zero point must be those of in");
    expect(with(out({2, 2, 3}, u8, per_axis(2, scales))), kernel + ": out: quantization must be per tensor");
    expect(with(in({2, 2, 3})), kernel + ": in and out overlap, and this kernel cannot work in place");
    expect(in(shape, u8, per_axis(shape[0] == 3 ? 0 : 2, scales)), descriptor,
           kernel + ": in: quantization must be per tensor");
  }
};

}  // namespace qkern::test
