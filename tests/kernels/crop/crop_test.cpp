#include "support/camera.hpp"

namespace qkern::test {

TEST_SUITE("crop") {
  TEST_CASE("crop copies a rectangle of any type") {
    for_trials(40, [](Random& random) {
      const DataType type = random.type();
      const Frames from = random_frames(random, 4);
      const Index x = random.between(0, from.width - 1);
      const Index y = random.between(0, from.height - 1);
      const Crop box{x, y, random.between(1, from.width - x), random.between(1, from.height - y)};
      const Frames to = from.sized(box.height, box.width);
      const Tensor in = frame_tensor(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      REQUIRE(output_info(in.view().info(), box)->shape == to.shape());
      require_bits(
          out, to.map([&](PixelPlace at) { return in.bits(from.position(at.image, y + at.y, x + at.x, at.channel)); }),
          [&](const Context& context) { return crop(in.view(), out.view(), box, context); });
    });
  }
}

}  // namespace qkern::test
