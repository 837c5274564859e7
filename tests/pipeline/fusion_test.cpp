// Which stages the planner fuses by default, and the ways of a pass that only long rows take.
#include "support/executor.hpp"
#include "support/plans.hpp"
#include "support/random.hpp"

namespace qkern::test::fusion_test {

using enum DataType;

TEST_SUITE("fusion") {
  TEST_CASE("the usual ways from a frame to a model's input are one pass") {
    if (*selected_target() == Target::Reference) return;
    const Standardize standardize{-1, {124, 116, 104}, {58, 57, 57}};
    const auto codes = to<QAsymmS8>({0.02f, -14});
    const Permute planes{2, 0, 1};
    for (const Shape& shape : {Shape{480, 640, 3}, Shape{1080, 1920, 3}, Shape{3024, 4032, 3}}) {
      const auto from_frame = [&] { return Pipeline(TensorInfo{QAsymmU8, shape, {1.0f}}); };
      for (const Pipeline& pipeline :
           {from_frame() << standardize << planes << codes, from_frame() << standardize << codes,
            from_frame() << Resize{224, 224} << standardize,
            from_frame() << Regions{16, 112, 112} << standardize << codes,
            from_frame() << Resize{224, 224} << standardize << planes,
            from_frame() << Resize{.shortest_edge = 256} << CenterCrop{224, 224} << standardize << planes << codes,
            from_frame() << Letterbox{640, 640} << standardize << to<Float16>(),
            from_frame() << Letterbox{640, 640} << SelectChannels{2, 1, 0} << standardize << planes << codes}) {
        const Plan plan = *pipeline.plan();
        INFO(plan);
        CHECK_EQ(plan.stages().back().pass, 1);
      }
    }
  }

  TEST_CASE("a stage that would leave short rows runs by itself, unless the plan always fuses") {
    if (*selected_target() == Target::Reference) return;
    Random random(1);
    Tensor maps(Float16, {1, 256, 14, 14});
    random.fill_with_bits(maps);
    Pipeline pipeline(maps.view().info());
    pipeline << Standardize{.mean = {1}, .stddev = {3}} << to<QSymmS16>({0.01f})
             << Pad{.before = {0, 0, 1, 1}, .after = {0, 0, 1, 1}};
    const Result<Plan> chosen = pipeline.plan();
    const Result<Plan> whole = pipeline.plan({}, Fusion::Always);
    CHECK_EQ(pass_numbers(*chosen), std::vector{1, 1, 2});
    CHECK_EQ(pass_numbers(*whole), std::vector{1, 1, 1});
    CHECK_EQ(whole->workspace_bytes(), 0);
    CHECK(plan_output(chosen, maps.view()) == plan_output(whole, maps.view()));
  }

  TEST_CASE("expected strides that no tensor could have change nothing") {
    const std::vector<float> values = {1, 2, 3, 4, 5, 6};
    const auto in = view<Float32>(values, {2, 3});
    const auto output_for = [&](const Dims& strides) {
      return plan_output((Pipeline({Float32, {2, 3}, {}, strides}) << Permute{1, 0} << to<Float16>()).plan(), in);
    };
    for (const Dims& strides : {Dims{1}, Dims{INT64_MAX, INT64_MIN}, Dims{0, 0}, Dims{1, 1, 1}})
      CHECK(output_for(strides) == output_for({}));
  }

  TEST_CASE("a few long rows that a reshape has parted each read their own source") {
    for (const Index length : {1536, 3072, 7000}) {
      Tensor in(Float16, {length, 4});
      Random(1).fill_with_bits(in);
      Pipeline pipeline(in.view().info());
      pipeline << Permute{1, 0} << Reshape{{2, 2, length}} << Permute{1, 2, 0};
      for (const Context& context : contexts()) {
        CHECK(plan_output(pipeline.plan(context, Fusion::Always), in.view()) ==
              plan_output(pipeline.plan({.target = Target::Reference}, Fusion::Off), in.view()));
      }
    }
  }

  TEST_CASE("rows that run on from pixel to pixel keep each channel's parameters and border") {
    for_trials(40, [](Random& random) {
      const Index channels = random.pick(std::array{2, 3, 5, 21, 100, 767, 768});
      const Shape shape{2, random.between(1, 14000 / channels), channels};
      Tensor in(random.pick(std::array{QAsymmU8, QAsymmS8, Float32}), shape);
      random.fill_with_bits(in);
      const std::vector<float> means = random.floats(channels, -9, 9);
      const std::vector<float> scales = random.floats(channels, 0.5, 2);
      const Pad around{.before = {1, random.between(0, 900 / channels), 0}, .after = {0, 1, 0}, .fill = Fill::real(7)};
      Pipeline pipeline(in.view().info());
      pipeline << around << Standardize{-1, means, scales};
      if (random.one_in(2)) pipeline << To{random.one_in(2) ? QSymmS8 : QSymmS16, per_axis(2, scales)};
      const auto expected = plan_output(pipeline.plan({.target = Target::Reference}, Fusion::Off), in.view());
      ReversingExecutor executor(3, 1000);
      for (Context context : contexts()) {
        context.executor = random.one_in(2) ? &executor : nullptr;
        REQUIRE(plan_output(pipeline.plan(context, Fusion::Always), in.view()) == expected);
      }
    });
  }
}

}  // namespace qkern::test::fusion_test
