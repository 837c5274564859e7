#include "support/camera.hpp"
#include "support/plans.hpp"

namespace qkern::test {

TEST_SUITE("reshape") {
  TEST_CASE("every element keeps its position") {
    for_trials(80, [](Random& random) {
      const DataType type = random.type();
      Tensor in = random.tensor(type, random.shape(random.below(5), 3000), Parameters{});
      random.fill_with_bits(in);
      Tensor out = random.tensor(type, random.regrouped(in.shape()), Parameters{});
      Reshape how{out.shape()};
      if (in.size() > 0 && how.shape.rank() > 0) how.shape[random.below(how.shape.rank())] = -1;
      std::vector<Bits> expected;
      for (std::size_t i = 0; i < in.size(); ++i) expected.push_back(in.bits(i));
      require_bits(out, expected, [&](const Context& context) { return reshape(in.view(), out.view(), how, context); });
    });
  }

  TEST_CASE("patches come out of the pass that resizes") {
    for_trials(12, [](Random& random) {
      const Index side = random.pick(std::array{2, 14, 16});
      const Frames whole{1, side * random.between(1, 3), side * random.between(1, 9), 3};
      const Index across = whole.width / side;
      const bool has_planes = random.one_in(2);
      const Tensor in = input_frame(random, DataType::QAsymmU8, {1, 30, 50, 3});
      Pipeline pipeline(in.view().info());
      pipeline << Resize{whole.width, whole.height} << Standardize{2, {1, 2, 3}, {4, 5, 6}};
      const Tensor picture(DataType::Float32, whole.shape());
      REQUIRE(pipeline.plan()->run(in.view(), picture.view()).ok());

      pipeline << Reshape{{-1, side, across, side, 3}} << (has_planes ? Permute{0, 2, 4, 1, 3} : Permute{0, 2, 1, 3, 4})
               << Reshape{{-1, 3 * side * side}};
      Tensor out = random.tensor(DataType::Float32, pipeline.plan()->output().shape);
      std::vector<Bits> expected(out.size());
      static_cast<void>(whole.map([&](PixelPlace at) {
        const Index pixel = at.y % side * side + at.x % side;
        const Index within = has_planes ? at.channel * side * side + pixel : pixel * 3 + at.channel;
        return expected[std::size_t((at.y / side * across + at.x / side) * 3 * side * side + within)] =
                   picture.bits(whole.position(at));
      }));
      require_bits(out, expected, [&](const Context& context) {
        const Plan plan = *pipeline.plan(context, Fusion::Always);
        if (context.target != Target::Reference) REQUIRE_EQ(pass_numbers(plan), std::vector(5, 1));
        return plan.run(in.view(), out.view());
      });
    });
  }

  TEST_CASE_FIXTURE(CameraRefusals, "reshape refuses") {
    expect(in({2, 3}), Reshape{{4, -1}}, "reshape: shape [4, -1] cannot hold the 6 elements of [2, 3]");
    expect(in({2, 3}), Reshape{{-1, -1}}, "reshape: shape [-1, -1] has more than one extent of -1");
    expect_same_codes({3, 4}, Reshape{{2, 2, 3}}, "reshape");
  }
}

}  // namespace qkern::test
