// What holds for several of the image kernels alike.
#include "support/camera.hpp"
#include "support/executor.hpp"

namespace qkern::test {

TEST_SUITE("images") {
  TEST_CASE("an executor changes no byte") {
    std::vector<std::uint8_t> source(592 * 592 * 3);
    for (std::size_t i = 0; i < source.size(); ++i) source[i] = static_cast<std::uint8_t>(i * i >> 5);
    const auto check = [&](const Shape& shape, const auto& kernel) {
      std::vector<std::uint8_t> alone(source.size());
      std::vector<std::uint8_t> split(source.size());
      ReversingExecutor executor(3);
      const auto in = view<DataType::QAsymmU8>(source, shape);
      REQUIRE(kernel(in, view<DataType::QAsymmU8>(alone, {592, 592, 3}), Context{}).ok());
      REQUIRE(kernel(in, view<DataType::QAsymmU8>(split, {592, 592, 3}), Context{.executor = &executor}).ok());
      CHECK_EQ(executor.runs, *selected_target() == Target::Reference ? 0 : 1);
      CHECK(std::memcmp(alone.data(), split.data(), alone.size()) == 0);
    };
    check({888, 592}, [](auto in, auto out, Context context) { return yuv_to_rgb(in, out, {}, context); });
    check({300, 500, 3}, [](auto in, auto out, Context context) { return resize(in, out, {592, 592}, context); });
    check({592, 592, 3},
          [](auto in, auto out, Context context) { return select_channels(in, out, {2, 1, 0}, context); });
  }

  TEST_CASE_FIXTURE(CameraRefusals, "empty outputs are no error") {
    CHECK(crop(in({2, 2, 3}), out({0, 1, 3}), {1, 2, 1, 0}).ok());
    CHECK(select_channels(in({0, 3}), out({0, 2}), {2, 0}).ok());
    CHECK(yuv_to_rgb(in({0, 4}), out({0, 4, 3}), {}).ok());
    CHECK(resize(in({0, 2, 2, 3}), out({0, 1, 1, 3}), {1, 1}).ok());
    CHECK(letterbox(in({2, 2, 0}), out({1, 3, 0}), {3, 1}).ok());
    CHECK_EQ(sink, std::vector<std::uint8_t>(256, 7));
  }

  TEST_CASE_FIXTURE(CameraRefusals, "the output keeps the input's codes") {
    expect_same_codes({3, 3, 3}, Crop{0, 0, 2, 2}, "crop");
    expect_same_codes({3, 2}, YuvToRgb{}, "yuv_to_rgb");
    expect_same_codes({3, 3, 3}, Resize{2, 2}, "resize");
    expect_same_codes({3, 3, 3}, Letterbox{2, 2}, "letterbox");
    expect_same_codes({3, 3, 3}, CenterCrop{2, 2}, "center_crop");
    expect_same_codes({1, 1, 3}, PadToMultiple{2, 2}, "pad_to_multiple");
    expect(select_channels(in({2, 3}), out({2, 3}), {0}), "select_channels: out: shape must be [2, 1], but is [2, 3]");
  }

  TEST_CASE_FIXTURE(CameraRefusals, "crop and select_channels refuse") {
    const AnyView image = in({2, 4, 3});
    expect(in({2, 4}), Crop{}, "crop: in: shape must be [H, W, C] or [N, H, W, C], but is [2, 4]");
    expect(image, Crop{3, 0, 2, 1}, "crop: x 3 and width 2 do not lie within the image's width 4");
    expect(image, Crop{-1, 0, 2, 1}, "crop: x -1 and width 2 do not lie within the image's width 4");
    expect(image, Crop{0, 1, 2, -1}, "crop: y 1 and height -1 do not lie within the image's height 2");
    expect(in({}), SelectChannels{0}, "select_channels: in: a scalar has no channels");
    expect(image, SelectChannels{}, "select_channels: channels must name 1 to 8 channels, but is []");
    expect(image, SelectChannels(std::vector(9, 0)),
           "select_channels: channels must name 1 to 8 channels, but is [0, 0, 0, 0, 0, 0, 0, 0, ...]");
    expect(image, SelectChannels{0, 3}, "select_channels: channel 3 is out of range for shape [2, 4, 3]");
    expect(image, SelectChannels{-1}, "select_channels: channel -1 is out of range for shape [2, 4, 3]");
    expect(in({3}, u8, per_axis(0, scales)), SelectChannels{0}, "select_channels: in: quantization must be per tensor");
    expect(in({4}, DataType::QAsymmU4), SelectChannels{0},
           "select_channels: in: type must not be packed, but is QAsymmU4");
  }

  TEST_CASE_FIXTURE(CameraRefusals, "letterbox refuses") {
    const AnyView image = in({2, 4, 3});
    expect(image, Letterbox{1, 0}, "letterbox: height must be from 1 to 1073741824, but is 0");
    expect(in({2, 2, 5}), Letterbox{1, 1}, "letterbox: in: there are 5 channels, but color has 4");
    expect(image, Letterbox{1, 1, {0, std::nanf("")}}, "letterbox: color[1] must be finite, but is NaN");
    expect(letterbox_geometry(image.info(), {0, 1}).status(),
           "letterbox: width must be from 1 to 1073741824, but is 0");
  }
}

}  // namespace qkern::test
