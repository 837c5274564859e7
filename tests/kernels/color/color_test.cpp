#include "support/camera.hpp"

namespace qkern::test {

TEST_SUITE("color") {
  TEST_CASE("yuv_to_rgb follows each standard, from a frame, from planes and by rows") {
    for_trials(48, [](Random& random) {
      const DataType u8 = DataType::QAsymmU8;
      const YuvToRgb conversion{YuvFormat(random.below(2)), YuvMatrix(random.below(4))};
      const Frames pairs = random_frames(random, 1).sized(random.between(1, 2), random.between(1, 90)).with_channels(2);
      const Frames to = pairs.sized(2 * pairs.height, 2 * pairs.width).with_channels(3);
      const Frames from = to.sized(3 * pairs.height, to.width).with_channels(1);
      const Tensor in = frame_tensor(random, u8, from);
      Tensor out = frame_tensor(random, u8, to);
      REQUIRE(output_info(in.view().info(), conversion)->shape == to.shape());

      const auto code = [&](Index image, Index y, Index x) { return in.bits(from.position(image, y, x, 0)); };
      const auto expected = to.map([&](PixelPlace at) {
        const Index u = at.x / 2 * 2 + (conversion.format == YuvFormat::NV21 ? 1 : 0);
        return exact_rgb(conversion.matrix, code(at.image, at.y, at.x), code(at.image, to.height + at.y / 2, u),
                         code(at.image, to.height + at.y / 2, u ^ 1), at.channel);
      });
      // Each weight is off by at most 2^-21. OpenCV's have three decimals: 0.0004 * 239 + 0.0008 * 128 at worst.
      const double slack = conversion.matrix == YuvMatrix::Bt601Limited ? 0.2 : 0.0003;
      const auto kernel = [&](const Context& context) {
        return yuv_to_rgb(in.view(), out.view(), conversion, context);
      };
      require_close(out, expected, std::vector(out.size(), slack), kernel);
      require_same_on_all_targets(out, kernel);
      for (const Context& context : contexts()) {
        require_produced(conversion, context.target, in, from, out, to);
      }

      Tensor luma = frame_tensor(random, u8, to.with_channels(1));
      Tensor chroma = frame_tensor(random, u8, pairs);
      const auto y = to.with_channels(1).map([&](PixelPlace at) { return code(at.image, at.y, at.x); });
      const auto uv = pairs.map([&](PixelPlace at) { return code(at.image, to.height + at.y, 2 * at.x + at.channel); });
      for (std::size_t i = 0; i < y.size(); ++i) luma.set_bits(i, y[i]);
      for (std::size_t i = 0; i < uv.size(); ++i) chroma.set_bits(i, uv[i]);
      require_bits(out, to.map([&](PixelPlace at) { return out.bits(to.position(at.image, at.y, at.x, at.channel)); }),
                   [&](const Context& context) {
                     return yuv_to_rgb(luma.view(), chroma.view(), out.view(), conversion, context);
                   });
    });
  }

  TEST_CASE_FIXTURE(CameraRefusals, "yuv_to_rgb refuses") {
    expect(in({3, 2}), YuvToRgb{.format = YuvFormat{2}}, "yuv_to_rgb: format is not a YuvFormat");
    expect(in({3, 2}), YuvToRgb{.matrix = YuvMatrix{4}}, "yuv_to_rgb: matrix is not a YuvMatrix");
    expect(in({3, 2}, DataType::QAsymmS8), YuvToRgb{}, "yuv_to_rgb: in: type must be QAsymmU8, but is QAsymmS8");
    const std::string frame =
        "yuv_to_rgb: in: shape must be [H * 3 / 2, W], [H * 3 / 2, W, 1] or [N, H * 3 / 2, W, 1] with even H and W, "
        "but is ";
    expect(in({6}), YuvToRgb{}, frame + "[6]");
    expect(in({4, 2}), YuvToRgb{}, frame + "[4, 2]");
    expect(in({3, 3}), YuvToRgb{}, frame + "[3, 3]");
    expect(in({3, 2, 2}), YuvToRgb{}, frame + "[3, 2, 2]");
    const AnyView rgb = out({2, 2, 3});
    expect(yuv_to_rgb(in({3, 2}), in({1, 1, 2}), rgb, {}),
           "yuv_to_rgb: in: shape must be [H, W], [H, W, 1] or [N, H, W, 1] with even H and W, but is [3, 2]");
    expect(yuv_to_rgb(in({2, 2}), in({1, 2}), rgb, {}), "yuv_to_rgb: chroma: shape must be [1, 1, 2], but is [1, 2]");
    expect(yuv_to_rgb(in({2, 2}), in({1, 1, 2}, DataType::QAsymmS8), rgb, {}),
           "yuv_to_rgb: chroma: type must be QAsymmU8, but is QAsymmS8");
    expect(yuv_to_rgb(in({2, 2}), out({1, 1, 2}), rgb, {}),
           "yuv_to_rgb: chroma: in and out overlap, and this kernel cannot work in place");
  }
}

}  // namespace qkern::test
