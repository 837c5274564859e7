#include "support/camera.hpp"
#include "support/plans.hpp"

namespace qkern::test {

TEST_SUITE("color") {
  TEST_CASE("a frame in any layout follows its standard, and is the same on every target") {
    for_trials(120, [](Random& random) {
      const RandomFrame camera(random);
      const YuvToRgb conversion{.matrix = YuvMatrix(random.below(6))};
      Tensor out = frame_tensor(random, DataType::QAsymmU8, camera.rgb());
      const auto expected = camera.rgb().map([&](PixelPlace at) {
        return exact_rgb(conversion.matrix, camera.bits(), camera.samples(at.y, at.x), at.channel);
      });
      // Each weight is off by at most 2^-21. OpenCV's have three decimals: 0.0004 * 239 + 0.0008 * 128 at worst.
      const double slack = camera.bits() == 10 ? 0.001 : conversion.matrix == YuvMatrix::Bt601Limited ? 0.2 : 0.0003;
      const auto kernel = [&](const Context& context) {
        return yuv_to_rgb(camera.frame, out.view(), conversion, context);
      };
      require_close(out, expected, std::vector(out.size(), slack), kernel);
      require_same_on_all_targets(out, kernel);
    });
  }

  TEST_CASE("each format has its samples where its name says") {
    const auto samples = [](YuvFormat format, Index width, Index height, Index row_stride = 0) {
      static const std::array<std::byte, 64> buffer{};
      const YuvFrame frame = YuvFrame::of_buffer(format, buffer, width, height, row_stride);
      std::vector<Index> places;
      for (const YuvPlane& plane : {frame.y, frame.u, frame.v}) {
        places.insert(places.end(), {plane.data() - buffer.data(), plane.row_stride(), plane.pixel_stride()});
      }
      return places;
    };
    using Expected = std::vector<Index>;  // The offset, the row stride and the pixel stride of Y, of U and of V.
    CHECK_EQ(samples(YuvFormat::NV12, 3, 3), Expected{0, 3, 0, 9, 4, 2, 10, 4, 2});
    CHECK_EQ(samples(YuvFormat::NV21, 4, 2, 8), Expected{0, 8, 0, 17, 8, 2, 16, 8, 2});
    CHECK_EQ(samples(YuvFormat::I420, 3, 3), Expected{0, 3, 0, 9, 2, 0, 13, 2, 0});
    CHECK_EQ(samples(YuvFormat::YV12, 4, 4, 8), Expected{0, 8, 0, 40, 4, 0, 32, 4, 0});
    CHECK_EQ(samples(YuvFormat::YUYV, 3, 2), Expected{0, 8, 2, 1, 8, 4, 3, 8, 4});
    CHECK_EQ(samples(YuvFormat::UYVY, 4, 2), Expected{1, 8, 2, 0, 8, 4, 2, 8, 4});
    CHECK_EQ(samples(YuvFormat::P010, 3, 2), Expected{0, 6, 0, 12, 8, 4, 14, 8, 4});
  }

  TEST_CASE("a frame in one tensor, or in two, is that of its dense bytes") {
    for_trials(60, [](Random& random) {
      const YuvToRgb conversion{YuvFormat(random.below(7)), YuvMatrix(random.below(6))};
      const DataType type = conversion.format == YuvFormat::P010 ? DataType::QAsymmU16 : DataType::QAsymmU8;
      const bool is_packed = conversion.format == YuvFormat::YUYV || conversion.format == YuvFormat::UYVY;
      const bool is_planar = conversion.format == YuvFormat::I420 || conversion.format == YuvFormat::YV12;
      const Frames pairs = random_frames(random, 1).sized(random.between(1, 3), random.between(1, 90)).with_channels(2);
      const Frames to = pairs.sized(2 * pairs.height, 2 * pairs.width).with_channels(3);
      const Frames from = is_packed ? to.with_channels(2) : to.sized(3 * pairs.height, to.width).with_channels(1);
      Tensor in = is_planar ? Tensor(type, from.shape()) : input_frame(random, type, from);
      random.fill_with_bits(in);
      REQUIRE(output_info(in.view().info(), conversion)->shape == to.shape());

      const Tensor dense(type, from.shape());
      REQUIRE(pad(in.view(), dense.view(), {}).ok());
      std::vector<Bits> expected;
      for (std::size_t image = 0, bytes = dense.view().buffer().size() / std::size_t(to.images);
           Index(image) < to.images; ++image) {
        const Tensor rgb(DataType::QAsymmU8, {to.height, to.width, 3});
        const auto buffer = dense.view().buffer().subspan(image * bytes, bytes);
        REQUIRE(yuv_to_rgb(YuvFrame::of_buffer(conversion.format, buffer, to.width, to.height), rgb.view(), conversion)
                    .ok());
        for (std::size_t i = 0; i < rgb.size(); ++i) expected.push_back(rgb.bits(i));
      }
      Tensor out = frame_tensor(random, DataType::QAsymmU8, to);
      require_bits(out, expected, [&](const Context& c) { return yuv_to_rgb(in.view(), out.view(), conversion, c); });
      require_bits(out, expected, [&](const Context& c) {
        return (Pipeline(in.view().info()) << conversion << Pad{}).plan(c, Fusion::Always)->run(in.view(), out.view());
      });
      if (is_packed || is_planar) return;

      Tensor luma = input_frame(random, type, to.with_channels(1));
      Tensor chroma = input_frame(random, type, pairs);
      const auto code = [&](Index image, Index y, Index x) { return in.bits(from.position(image, y, x, 0)); };
      const auto y = to.with_channels(1).map([&](PixelPlace at) { return code(at.image, at.y, at.x); });
      const auto uv = pairs.map([&](PixelPlace at) { return code(at.image, to.height + at.y, 2 * at.x + at.channel); });
      for (std::size_t i = 0; i < y.size(); ++i) luma.set_bits(i, y[i]);
      for (std::size_t i = 0; i < uv.size(); ++i) chroma.set_bits(i, uv[i]);
      require_bits(out, expected,
                   [&](const Context& c) { return yuv_to_rgb(luma.view(), chroma.view(), out.view(), conversion, c); });
    });
  }

  TEST_CASE("a frame that is turned, cropped and resized is one pass, with the bytes of its stages") {
    for_trials(200, [](Random& random) {
      const RandomFrame camera(random);
      Pipeline pipeline(camera.frame.info());
      pipeline << YuvToRgb{.matrix = YuvMatrix(random.below(6))};
      for (int turns = random.below(3); turns >= 0; --turns) {
        const Shape shape = pipeline.plan()->output().shape;
        const Index x = random.between(0, std::min<Index>(shape[1] - 1, 3));
        const Index y = random.between(0, std::min<Index>(shape[0] - 1, 3));
        pipeline << Crop{x, y, std::max<Index>(shape[1] - x - random.below(3), 1), shape[0] - y}
                 << Orient{random.below(4), random.one_in(2)};
      }
      if (random.one_in(2)) pipeline << random_resize(random, {1, random.between(1, 30), random.between(1, 50), 3});
      Tensor out = random.tensor(DataType::QAsymmU8, pipeline.plan()->output().shape, Parameters{});
      require_same_on_all_targets(out, [&](const Context& context) {
        const Plan plan = *pipeline.plan(context, Fusion::Always);
        if (context.target != Target::Reference) REQUIRE_EQ(plan.stages().back().pass, 1);
        return plan.run(camera.frame, out.view(), GuardedBuffer(plan.workspace_bytes()).bytes());
      });
    });
  }

  TEST_CASE_FIXTURE(CameraRefusals, "yuv_to_rgb refuses tensors") {
    expect(in({3, 2}), YuvToRgb{.format = YuvFormat{7}}, "yuv_to_rgb: format is not a YuvFormat");
    expect(in({3, 2}), YuvToRgb{.matrix = YuvMatrix{6}}, "yuv_to_rgb: matrix is not a YuvMatrix");
    expect(in({3, 2}, DataType::QAsymmS8), YuvToRgb{}, "yuv_to_rgb: in: type must be QAsymmU8, but is QAsymmS8");
    expect(in({3, 2}), YuvToRgb{YuvFormat::P010}, "yuv_to_rgb: in: type must be QAsymmU16, but is QAsymmU8");
    const std::string frame =
        "yuv_to_rgb: in: shape must be [H * 3 / 2, W], [H * 3 / 2, W, 1] or [N, H * 3 / 2, W, 1] with even H and W, "
        "but is ";
    for (const auto& [shape, printed] :
         {std::pair(Shape{6}, "[6]"), {{4, 2}, "[4, 2]"}, {{3, 3}, "[3, 3]"}, {{3, 2, 2}, "[3, 2, 2]"}}) {
      expect(in(shape), YuvToRgb{}, frame + printed + "; a YuvFrame can have any size");
    }
    const AnyView rgb = out({2, 2, 3});
    const auto padded = view<u8>(source, {3, 2}).with_strides({4, 1});
    const std::string dense =
        "yuv_to_rgb: in: a tensor of I420 or YV12 must be dense, but has strides [4, 1]; use a YuvFrame";
    expect(yuv_to_rgb(padded, rgb, {YuvFormat::I420}), dense);
    expect((Pipeline(padded.info()) << YuvToRgb{YuvFormat::I420} << Pad{}).plan()->run(padded, rgb), "run: " + dense);
    expect(yuv_to_rgb(in({2, 2}), in({1, 1, 2}), rgb, {YuvFormat::I420}),
           "yuv_to_rgb: format must be NV12, NV21 or P010 for two tensors; give any other planes as a YuvFrame");
    expect(yuv_to_rgb(in({2, 2}), in({1, 2}), rgb, {}), "yuv_to_rgb: chroma: shape must be [1, 1, 2], but is [1, 2]");
    expect(yuv_to_rgb(in({2, 2}), in({1, 1, 2}, DataType::QAsymmS8), rgb, {}),
           "yuv_to_rgb: chroma: type must be QAsymmU8, but is QAsymmS8");
    expect(yuv_to_rgb(in({2, 2}), out({1, 1, 2}), rgb, {}),
           "yuv_to_rgb: chroma: in and out overlap, and this kernel cannot work in place");
  }

  TEST_CASE_FIXTURE(CameraRefusals, "yuv_to_rgb and plans refuse frames") {
    const YuvFrame valid = YuvFrame::of_buffer(YuvFormat::I420, source, 4, 2);
    const AnyView rgb = out({2, 4, 3});
    const Plan plan = *(Pipeline(valid.info()) << YuvToRgb{}).plan();
    const auto expect_frame = [&](const YuvFrame& frame, const std::string& why) {
      expect(yuv_to_rgb(frame, rgb, {}), "yuv_to_rgb: frame: " + why);
      expect(plan.run(frame, rgb), "run: frame: " + why);
    };
    const std::span<const std::uint8_t> bytes = source;
    expect_frame({0, 2}, "width must be from 1 to 1073741824, but is 0");
    expect_frame({4, 2, valid.y}, "u: the plane is null or empty");
    expect_frame({4, 2, {bytes, 3}}, "y: row_stride must be from a row's 4 bytes to 4294967296, but is 3");
    expect_frame({4, 2, {bytes, 4, -1}}, "y: pixel_stride must be 0, or from 1 to 1073741824 bytes, but is -1");
    expect_frame(YuvFrame::of_buffer(YuvFormat::I420, bytes.first(11), 4, 2),
                 "v: the buffer has 1 bytes, but the plane spans 2");
    expect_frame(YuvFrame::of_buffer(YuvFormat::P010, bytes.subspan(1), 4, 2),
                 "y: the buffer and the strides must be aligned to the 2 bytes of a sample");
    expect_frame({4, 2, valid.y, valid.u, {sink, 2}}, "v and out overlap");
    expect(plan.run(YuvFrame::of_buffer(YuvFormat::NV12, source, 2, 4), rgb),
           "run: frame: the size must be 4 by 2, but is 2 by 4");
    expect(plan.run(in({2, 4, 3}), rgb), "run: in: the plan converts a YuvFrame, but is given a tensor");
    expect(Pipeline(valid.info()).plan()->run(valid, rgb),
           "run: in: a YuvFrame needs a plan that starts from its info(), with YuvToRgb");
    expect((Pipeline(valid.info()) << Pad{} << YuvToRgb{}).plan().status(),
           "stage 2, yuv_to_rgb: in: shape [2, 4, 3] stands for a YuvFrame, which only the first stage can read");
  }
}

}  // namespace qkern::test
