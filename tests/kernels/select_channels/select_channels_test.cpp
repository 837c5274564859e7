#include "support/camera.hpp"

namespace qkern::test {

TEST_SUITE("select_channels") {
  TEST_CASE("select_channels reorders, drops and repeats") {
    for_trials(120, [](Random& random) {
      const DataType type = unpacked_type(random);
      const Frames from = random_frames(random, 5);
      const Frames to = from.with_channels(random.between(1, 5));
      Dims channels;
      while (channels.rank() < to.channels) channels.push_back(random.between(0, from.channels - 1));
      const Tensor in = frame_tensor(random, type, from);
      Tensor out = frame_tensor(random, type, to);
      REQUIRE(output_info(in.view().info(), SelectChannels(channels))->shape == to.shape());
      require_bits(out, to.map([&](PixelPlace at) {
        return in.bits(from.position(at.image, at.y, at.x, channels[int(at.channel)]));
      }),
                   [&](const Context& context) { return select_channels(in.view(), out.view(), channels, context); });
    });
  }

  TEST_CASE("select_channels on a dense image of several parts") {
    Random random(1);
    Tensor in(DataType::QAsymmU8, {131, 133, 4});
    Tensor out(DataType::QAsymmU8, {131, 133, 3});
    random.fill_with_bits(in);
    std::vector<Bits> expected(out.size());
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = in.bits(i / 3 * 4 + 2 - i % 3);
    require_bits(out, expected, [&](const Context& c) { return select_channels(in.view(), out.view(), {2, 1, 0}, c); });
  }
}

}  // namespace qkern::test
