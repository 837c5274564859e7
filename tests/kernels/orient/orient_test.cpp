#include "support/camera.hpp"

namespace qkern::test {

TEST_SUITE("orient") {
  TEST_CASE("each pixel comes from where its quarter turns and its mirror say, and its map agrees") {
    for_trials(200, [](Random& random) {
      const DataType type = unpacked_type(random);
      const Orient how{int(random.between(-3, 3)), random.one_in(2)};
      Frames from = random_frames(random, 5);
      if (random.one_in(2)) from = from.sized(random.between(1, 100), random.between(1, 80));
      const Frames to = how.quarter_turns % 2 == 0 ? from : from.sized(from.width, from.height);
      const Tensor in = input_frame(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      REQUIRE(output_info(in.view().info(), how)->shape == to.shape());
      const PointMap map = how.source_map(from.width, from.height);
      require_bits(out, to.map([&](PixelPlace at) {
        Index x = how.mirror ? to.width - 1 - at.x : at.x;
        Index y = at.y;
        for (Index left = (how.quarter_turns + 4) % 4, width = to.width; left > 0; --left) {
          x = std::exchange(y, width - 1 - x);  // After a turn, the top row is what the left column was, upside down.
          width = to.width + to.height - width;
        }
        const ImagePoint mapped = map.source_point({float(at.x) + 0.5f, float(at.y) + 0.5f});
        if (mapped.x != float(x) + 0.5f || mapped.y != float(y) + 0.5f) FAIL("the map disagrees");
        return in.bits(from.position(at.image, y, x, at.channel));
      }),
                   [&](const Context& context) { return orient(in.view(), out.view(), how, context); });
    });
  }

  TEST_CASE("the EXIF orientations") {
    using Pixels = std::vector<std::uint8_t>;
    const Pixels stored = {1, 2, 3, 4, 5, 6};
    // What Pillow's exif_transpose gives.
    const std::vector<Pixels> upright = {stored,
                                         stored,
                                         {3, 2, 1, 6, 5, 4},
                                         {6, 5, 4, 3, 2, 1},
                                         {4, 5, 6, 1, 2, 3},
                                         {1, 4, 2, 5, 3, 6},
                                         {4, 1, 5, 2, 6, 3},
                                         {6, 3, 5, 2, 4, 1},
                                         {3, 6, 2, 5, 1, 4}};
    for (int tag = 0; tag <= 8; ++tag) {
      Pixels out(6);
      const Shape shape = tag < 5 ? Shape{2, 3, 1} : Shape{3, 2, 1};
      REQUIRE(
          orient(view<DataType::QAsymmU8>(stored, {2, 3, 1}), view<DataType::QAsymmU8>(out, shape), Orient::exif(tag))
              .ok());
      CHECK_EQ(out, upright[std::size_t(tag)]);
    }
  }

  TEST_CASE_FIXTURE(CameraRefusals, "orient refuses") {
    const std::string turns =
        "orient: quarter_turns must be from -3 to 3, or come from an EXIF orientation from 0 to 8";
    expect(in({2, 4, 3}), Orient{90}, turns);
    expect(in({2, 4, 3}), Orient::exif(9), turns);
    expect(in({2, 4, 3}, DataType::QAsymmU4), Orient{}, "orient: in: type must not be packed, but is QAsymmU4");
    expect_same_codes({2, 2, 3}, Orient{1}, "orient");
  }
}

}  // namespace qkern::test
