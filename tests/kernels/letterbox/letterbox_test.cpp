#include "support/camera.hpp"

namespace qkern::test {

TEST_SUITE("letterbox") {
  TEST_CASE("letterbox is a resize between borders of a real colour") {
    for_trials(50, [](Random& random) {
      const DataType type = unpacked_type(random);
      const Parameters parameters = spec_of(type).quantized() ? Parameters{{2.0f}, {3}} : Parameters{};
      const Frames from = random_frames(random, 4).sized(random.between(1, 20), random.between(1, 30));
      const Frames to = from.sized(random.between(1, 20), random.between(1, 30));
      const Letterbox box{to.width,
                          to.height,
                          {114, 1, 37, 4},
                          type == DataType::QAsymmU8 ? Interpolation::Bilinear : Interpolation::Nearest};
      const Tensor in = frame_tensor(random, type, from, parameters);
      Tensor out = frame_tensor(random, type, to, parameters);
      REQUIRE(output_info(in.view().info(), box)->shape == to.shape());

      const LetterboxGeometry place = *letterbox_geometry(in.view().info(), box);
      const Frames inner = from.sized(place.height, place.width);
      const Tensor picture(type, inner.shape(), parameters);
      REQUIRE(
          resize(in.view(), picture.view(), {place.width, place.height, box.interpolation, false, resampling::opencv})
              .ok());
      require_bits(out, to.map([&](PixelPlace at) {
        const Index y = at.y - place.top;
        const Index x = at.x - place.left;
        return y >= 0 && y < place.height && x >= 0 && x < place.width
                   ? picture.bits(inner.position(at.image, y, x, at.channel))
                   : out.encoded(0, box.color[std::size_t(at.channel)]);
      }),
                   [&](const Context& context) { return letterbox(in.view(), out.view(), box, context).status(); });
    });
  }

  TEST_CASE("the default border is the same grey on any 8-bit image, and one value serves every channel") {
    const auto corner = [](DataType type, const Parameters& parameters, const Color& color) {
      const Tensor in(type, {1, 3, 3}, parameters);
      const Tensor out(type, {3, 3, 3}, parameters);
      const Tensor planned(type, {3, 3, 3}, parameters);
      const Letterbox box{3, 3, color, Interpolation::Nearest};
      REQUIRE(letterbox(in.view(), out.view(), box).ok());
      REQUIRE(
          (Pipeline(in.view().info()) << box << Pad{}).plan({}, Fusion::Always)->run(in.view(), planned.view()).ok());
      CHECK(std::ranges::equal(out.view().buffer(), planned.view().buffer()));
      return std::vector{out.bits(0), out.bits(1), out.bits(2)};
    };
    const Color grey = Letterbox{}.color;
    CHECK_EQ(corner(DataType::QAsymmU8, {}, grey), std::vector<Bits>(3, 114));
    CHECK_EQ(corner(DataType::QAsymmU8, {{1.0f / 255}}, grey), std::vector<Bits>(3, 114));
    CHECK_EQ(corner(DataType::QAsymmS8, {{1.0f / 255}, {-128}}, grey), std::vector<Bits>(3, 256 - 14));
    CHECK_EQ(corner(DataType::QAsymmU8, {{0.5f}}, {7}), std::vector<Bits>(3, 14));
    CHECK_EQ(corner(DataType::QAsymmU8, {}, {}), std::vector<Bits>(3, 0));
    CHECK_EQ(corner(DataType::Float32, {}, {0.5f}), std::vector<Bits>(3, 0x3f00'0000));
    const Letterbox uncoloured{.width = 3, .height = 3, .interpolation = Interpolation::Nearest};
    CHECK_EQ(std::string(output_info({DataType::Float32, {1, 3, 3}}, uncoloured).status().message()),
             "letterbox: color must be given for an image of Float32, since its white is not known");
  }

  TEST_CASE("letterbox geometry") {
    const auto place = [](Index width, Index height, Index box_width, Index box_height) {
      const LetterboxGeometry g =
          *letterbox_geometry({DataType::QAsymmU8, {height, width, 3}}, {box_width, box_height});
      return std::vector{g.width, g.height, g.left, g.top};
    };
    CHECK_EQ(place(1920, 1080, 608, 608), std::vector<Index>{608, 342, 0, 133});
    CHECK_EQ(place(1080, 1920, 640, 640), std::vector<Index>{360, 640, 140, 0});
    CHECK_EQ(place(4, 2, 5, 5), std::vector<Index>{5, 2, 0, 1});  // 2.5 goes to even, and the odd row below.
    CHECK_EQ(place(4, 2, 7, 7), std::vector<Index>{7, 4, 0, 1});
    CHECK_EQ(place(3712, 725, 320, 320), std::vector<Index>{320, 63, 0, 128});  // Exactly 62.5, but not in f64.
    CHECK_EQ(place(1000, 1, 10, 10), std::vector<Index>{10, 1, 0, 4});

    const std::vector<std::int8_t> pixels(8 * 4);
    std::vector<std::int8_t> boxed(16);
    const Quantization unit{1.0f / 255, -128};
    const auto geometry = letterbox(view<DataType::QAsymmS8>(pixels, {4, 8, 1}, unit),
                                    view<DataType::QAsymmS8>(boxed, {4, 4, 1}, unit), {4, 4, {114.0f / 255}});
    REQUIRE(geometry.ok());
    CHECK_EQ(boxed, std::vector<std::int8_t>{-14, -14, -14, -14, 0, 0, 0, 0, 0, 0, 0, 0, -14, -14, -14, -14});
    const LetterboxGeometry::Point point = geometry->source_point({1.5f, 0});
    CHECK_EQ(std::vector{point.x, point.y}, std::vector<float>{3, -2});
    const ImagePoint mapped = geometry->source_map().source_point({1.5f, 0});
    CHECK_EQ(std::vector{mapped.x, mapped.y}, std::vector<float>{3, -2});
    const LetterboxGeometry::Box box = geometry->source_box({1, 0.5f, 4.5f, 2.5f});
    CHECK_EQ(std::vector{box.left, box.top, box.right, box.bottom}, std::vector<float>{2, 0, 8, 3});
  }
}

}  // namespace qkern::test
