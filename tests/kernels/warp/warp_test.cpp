#include "support/camera.hpp"

namespace qkern::test {
namespace {

void require_near(ImagePoint found, ImagePoint wanted) {
  REQUIRE_LE(std::hypot(found.x - wanted.x, found.y - wanted.y), 1e-4f);
}

}  // namespace

TEST_SUITE("warp") {
  TEST_CASE("a warp is within 0.08 of a level before it rounds, and the same on every target") {
    for_trials(100, [](Random& random) {
      const DataType type = random.one_in(3) ? DataType::QAsymmS8 : DataType::QAsymmU8;
      const Frames from = random_frames(random, 4).sized(random.between(1, 60), random.between(1, 70));
      const Frames to = from.sized(random.between(1, 40), random.between(1, random.one_in(9) ? 400 : 70));
      const Warp how{to.width, to.height, random_map(random, from), {7, 100, 0, 50}};
      const Tensor in = input_frame(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      REQUIRE(output_info(in.view().info(), how)->shape == to.shape());
      const auto expected = to.map([&](PixelPlace at) {
        const PointMap& m = how.map;
        const double x = m.xx * (double(at.x) + 0.5) + m.xy * (double(at.y) + 0.5) + m.x0 - 0.5;
        const double y = m.yx * (double(at.x) + 0.5) + m.yy * (double(at.y) + 0.5) + m.y0 - 0.5;
        double sum = 0;
        for (const double row : {std::floor(y), std::floor(y) + 1}) {
          for (const double column : {std::floor(x), std::floor(x) + 1}) {
            const bool is_inside = row >= 0 && row < double(from.height) && column >= 0 && column < double(from.width);
            const float value = is_inside ? in.real(from.position(at.image, Index(row), Index(column), at.channel))
                                          : how.color[std::size_t(at.channel)];
            sum += (1 - std::abs(y - row)) * (1 - std::abs(x - column)) * double{value};
          }
        }
        return sum;
      });
      const auto kernel = [&](const Context& context) { return warp(in.view(), out.view(), how, context); };
      // Each of two positions is off by at most 2^-13 + 2^-16, and the sums along a row lose 2^-7.
      require_close(out, expected, std::vector(out.size(), 0.08), kernel);
      require_same_on_all_targets(out, kernel);
    });
  }

  TEST_CASE("maps from corners, from landmarks and from OpenCV") {
    const PointMap box = PointMap::from_corners({10, 0}, {16, 8}, {6, 3}, 20, 10);
    require_near(box.source_point({20, 10}), {12, 11});
    require_near(box.inverse().source_point({16, 8}), {20, 0});
    const ImageBox bounds = box.source_box({0, 0, 20, 10});
    require_near({bounds.left, bounds.top}, {6, 0});
    require_near({bounds.right, bounds.bottom}, {16, 11});

    const std::vector<ImagePoint> wanted = {{3, 4}, {15, 4}, {9, 8}};
    std::vector<ImagePoint> landmarks;
    for (const ImagePoint point : wanted) landmarks.push_back(box.source_point(point));
    require_near(PointMap::aligning(landmarks, wanted).source_point({20, 10}), {12, 11});
    // No turn fits a stretch, so the best scale is (2 * 1 + 1 * 1) / (2 * 2 + 1 * 1).
    const std::vector<ImagePoint> stretched = {{2, 0}, {-2, 0}, {0, 1}, {0, -1}};
    const std::vector<ImagePoint> round = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    require_near(PointMap::aligning(stretched, round).source_point({3, 0}), {5, 0});

    // OpenCV's matrix takes the centre of pixel (1, 1) to that of (12, 2).
    require_near(PointMap::from_opencv({2, 0, 10, 0, 2, 0}).source_point({12.5f, 2.5f}), {1.5f, 1.5f});
    require_near(Orient{1}.source_map(8, 4).then(box).source_point({4, 0}), {10, 0});
  }

  TEST_CASE_FIXTURE(CameraRefusals, "warp refuses") {
    const AnyView image = in({2, 4, 3});
    const std::string unusable = "warp: map must be finite, with slopes within 2^14 and a start within 2^31";
    expect(image, Warp{1, 1, {.xy = 1e5}}, unusable);
    expect(image, Warp{1, 1, PointMap{.xx = 0}.inverse()}, unusable);
    expect(image, Warp{1, 1, PointMap::aligning({}, {})}, unusable);
    expect(image, Warp{0, 1}, "warp: width must be from 1 to 1073741824, but is 0");
    expect(in({2, 4, 3}, DataType::Float32), Warp{1, 1}, "warp: in: a warp needs 8-bit codes, but the type is Float32");
    expect(in({2, 2, 5}), Warp{1, 1}, "warp: in: there are 5 channels, but color has 4");
    expect_same_codes({3, 3, 3}, Warp{2, 2}, "warp");
  }
}

}  // namespace qkern::test
