#include "support/camera.hpp"

namespace qkern::test {

TEST_SUITE("resize") {
  TEST_CASE("nearest resize copies the pixel that double arithmetic picks") {
    for_trials(100, [](Random& random) {
      const DataType type = unpacked_type(random);
      const Frames from = random_frames(random, 5);
      const Frames size = random_frames(random, 1);
      const Frames to = from.sized(size.height, random.one_in(10) ? from.width : size.width);
      const Resize nearest{to.width, to.height, Interpolation::Nearest};
      const Tensor in = frame_tensor(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      REQUIRE(output_info(in.view().info(), nearest)->shape == to.shape());
      const auto pick = [](Index i, Index source, Index n) {
        return Index(double(i) * (1 / (double(n) / double(source))));
      };
      require_bits(out, to.map([&](PixelPlace at) {
        return in.bits(
            from.position(at.image, pick(at.y, from.height, to.height), pick(at.x, from.width, to.width), at.channel));
      }),
                   [&](const Context& context) { return resize(in.view(), out.view(), nearest, context); });
      for (const Context& context : contexts()) {
        require_produced(nearest, context.target, in, from, out, to);
      }
    });
  }

  TEST_CASE("bilinear resize is within 0.06 of a level before it rounds") {
    for_trials(100, [](Random& random) {
      const DataType type = random.one_in(2) ? DataType::QAsymmU8 : DataType::QAsymmS8;
      const Frames from = random_frames(random, 5);
      const Frames size = random_frames(random, 1);
      const Frames to = from.sized(size.height, random.one_in(10) ? from.width : size.width);
      const Resize bilinear{to.width, to.height};
      const Tensor in = frame_tensor(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      const auto kernel = [&](const Context& context) { return resize(in.view(), out.view(), bilinear, context); };
      // Truncation loses under 2/128 + 2/64, and each axis's weight is off by at most 255/65536.
      require_close(out, to.map([&](PixelPlace at) { return exact_bilinear(in, from, to, at); }),
                    std::vector(out.size(), 0.06), kernel);
      require_same_on_all_targets(out, kernel);
      for (const Context& context : contexts()) {
        require_produced(bilinear, context.target, in, from, out, to);
      }
    });
  }
}

}  // namespace qkern::test
