#include <qkern/pipeline/fit_ramp.hpp>

#include "support/executor.hpp"
#include "support/plans.hpp"
#include "support/random_pipeline.hpp"

namespace qkern::test {
namespace {

constexpr std::array imagenet_mean = {123.675f, 116.28f, 103.53f};
constexpr std::array imagenet_stddev = {58.395f, 57.12f, 57.375f};
constexpr Quantization imagenet_input{0.0186585f, -14};

std::string printed(const Plan& plan) { return (std::ostringstream() << plan).str(); }

}  // namespace

TEST_SUITE("pipeline") {
  TEST_CASE("a plan gives the bytes of its stages run one by one") {
    int trials = 0;
    int fused_stages = 0;
    for_trials(500, [&](Random& random) {
      ++trials;
      RandomPipeline trial(random);
      for (const Context& context : contexts()) REQUIRE_EQ(trial.difference(context), "");
      REQUIRE_EQ(trial.difference({}, Fusion::On), "");
      const std::vector<int> numbers = pass_numbers(*trial.pipeline().plan({}, Fusion::Always));
      fused_stages += numbers.empty() ? 0 : static_cast<int>(numbers.size()) - numbers.back();
    });
    CHECK_GT(fused_stages, trials * 3 / 5);
  }

  TEST_CASE("a camera chain is one pass, with a few rows of workspace, for any number of threads") {
    Random random(1);
    Tensor frame(DataType::QAsymmU8, {720, 640});
    random.fill_with_bits(frame);
    Pipeline pipeline(frame.view().info());
    pipeline << YuvToRgb{} << Letterbox{.width = 608, .height = 608} << SelectChannels{2, 1, 0}
             << Standardize{-1, imagenet_mean, imagenet_stddev} << Permute{2, 0, 1}
             << to<DataType::QAsymmS8>(imagenet_input);
    const Result<Plan> plan = pipeline.plan();
    REQUIRE(plan.ok());
    if (*selected_target() == Target::Reference) return;  // That runs the image stages one after another.
    CHECK_EQ(pass_numbers(*plan), std::vector(6, 1));
    // Six rows, and as much again for the columns' weights and the readers themselves.
    CHECK_LT(plan->workspace_bytes(), 12 * 640 * 3);
    const bool is_aarch64 = *selected_target() == Target::Neon && sizeof(void*) == 8;
    const char* method = is_aarch64 ? "a table" : "one multiply-add";
    CHECK_NE(printed(*plan).find(method), std::string::npos);

    const std::vector<std::byte> expected = plan_output(pipeline.plan({}, Fusion::Off), frame.view());
    CHECK(plan_output(plan, frame.view()) == expected);
    ReversingExecutor executor(5);
    CHECK(plan_output(pipeline.plan({.executor = &executor}), frame.view()) == expected);
    CHECK_EQ(executor.runs, 1);
  }

  TEST_CASE("a small warp reads YUV itself, and a large one has the frame converted first") {
    Random random(1);
    Tensor frame(DataType::QAsymmU8, {360, 320});
    random.fill_with_bits(frame);
    for (const Index side : {40, 200}) {
      Pipeline pipeline(frame.view().info());
      pipeline << YuvToRgb{} << Warp{side, side, {0.9, 0.3, 10, -0.3, 0.9, 50}} << Permute{2, 0, 1};
      const Result<Plan> plan = pipeline.plan({}, Fusion::Always);
      CHECK(plan_output(plan, frame.view()) == plan_output(pipeline.plan({}, Fusion::Off), frame.view()));
      if (*selected_target() == Target::Reference) continue;
      CHECK_EQ(pass_numbers(*plan), side == 40 ? std::vector{1, 1, 1} : std::vector{1, 2, 2});
    }
  }

  TEST_CASE("a plan for an image that is stored by columns reads that, and any other layout") {
    Random random(1);
    Tensor pixels(DataType::QAsymmU8, {70, 150, 3});
    random.fill_with_bits(pixels);
    const std::array layouts = {Dims{3, 210, 1}, Dims{1, 70, 10500}, Dims{450, 3, 1}};
    const auto with_strides = [&](const Dims& strides) {
      TensorInfo info = pixels.view().info();
      info.strides = strides;
      return AnyConstView(pixels.view().buffer(), info);
    };
    for (const Dims& planned : layouts) {
      Pipeline pipeline(with_strides(planned).info());
      pipeline << Resize{.width = 90, .height = 50} << Permute{2, 0, 1};
      for (const Dims& given : layouts) {
        const auto expected = plan_output(pipeline.plan({.target = Target::Reference}), with_strides(given));
        for (const Context& context : contexts())
          CHECK(plan_output(pipeline.plan(context, Fusion::Always), with_strides(given)) == expected);
      }
    }
  }

  TEST_CASE("a detector's output is dequantized and transposed, with one scale or one for each index") {
    Random random(1);
    for (const int axis : {-1, 1, 2}) {
      const Shape shape{2, 84, 150};
      Parameters parameters{{}, axis < 0 ? std::vector{0} : std::vector<std::int32_t>{}, axis};
      parameters.scales = random.floats(axis < 0 ? 1 : shape[axis], 0.5, 2);
      Tensor scores(DataType::QAsymmS8, shape, parameters);
      random.fill_with_bits(scores);
      const Pipeline pipeline = Pipeline(scores.view().info()) << to<DataType::Float32>() << Permute{0, 2, 1};
      const auto expected = plan_output(pipeline.plan({.target = Target::Reference}, Fusion::Off), scores.view());
      for (const Context& context : contexts())
        CHECK(plan_output(pipeline.plan(context, Fusion::Always), scores.view()) == expected);
    }
  }

  TEST_CASE("a multiply-add reads any channel of any number of pixels, up against a guard page") {
    for_trials(40, [](Random& random) {
      const Index channels = random.between(2, 4);
      Tensor frame = random.tensor(DataType::QAsymmU8, {9, random.pick(std::array{1, 31, 32, 95, 131}), channels}, {});
      random.fill_with_bits(frame);
      Pipeline pipeline(frame.view().info());
      Dims selected;  // Any number of them, in any rotation, and now and then one twice.
      const Index first = random.between(0, 3);
      for (Index k = random.between(1, channels + 1); k > 0; --k) selected.push_back((first + k) % channels);
      const std::vector<float> means = random.floats(selected.rank(), 100, 130);
      pipeline << SelectChannels(selected) << Standardize{-1, means, std::span(imagenet_stddev).first(1)}
               << Permute{2, 0, 1}
               << To{random.one_in(2) ? DataType::QAsymmS8 : DataType::QAsymmU8, {random.uniform(0.01, 0.03), 100}};
      const auto expected = plan_output(pipeline.plan({.target = Target::Reference}, Fusion::Off), frame.view());
      for (const Context& context : contexts())
        REQUIRE(plan_output(pipeline.plan(context, Fusion::Always), frame.view()) == expected);
    });
  }

  TEST_CASE("a multiply-add takes long rows of pixels, with borders that are longer than a patch") {
    Random random(1);
    Tensor frame(DataType::QAsymmU8, {2, 4500, 3});
    random.fill_with_bits(frame);
    ReversingExecutor executor(5, 1000);
    for (const PadMode mode : {PadMode::Constant, PadMode::Reflect, PadMode::Edge}) {
      Pipeline pipeline(frame.view().info());
      pipeline << Standardize{-1, imagenet_mean, imagenet_stddev}
               << Pad{.before = {1, 4200, 0}, .after = {0, 7, 0}, .mode = mode} << Permute{2, 0, 1}
               << to<DataType::QAsymmS8>(imagenet_input);
      const auto expected = plan_output(pipeline.plan({}, Fusion::Off), frame.view());
      CHECK(plan_output(pipeline.plan({}, Fusion::Always), frame.view()) == expected);
      CHECK(plan_output(pipeline.plan({.executor = &executor}, Fusion::Always), frame.view()) == expected);
    }
  }

  TEST_CASE("levels are standardized to f32 in either layout, with channels that move afterwards") {
    Random random(1);
    Tensor frame(DataType::QAsymmU8, {3, 1100, 3}, {{1.0f}, {0}});
    random.fill_with_bits(frame);
    for (const Permute& layout : {Permute{0, 1, 2}, Permute{2, 0, 1}}) {
      Pipeline pipeline(frame.view().info());
      pipeline << Standardize{-1, imagenet_mean, imagenet_stddev}
               << Pad{.before = {0, 1, 1}, .after = {0, 0, 0}, .mode = PadMode::Reflect} << layout;
      const auto expected = plan_output(pipeline.plan({.target = Target::Reference}, Fusion::Off), frame.view());
      for (const Context& context : contexts())
        CHECK(plan_output(pipeline.plan(context, Fusion::Always), frame.view()) == expected);
    }
  }

  TEST_CASE("nearly every table of a real model's input has a ramp in 16 bits") {
    Random random(1);
    int found = 0;
    for (int trial = 0; trial < 100; ++trial) {
      const bool is_signed = random.one_in(2);
      const float slope = random.uniform(0.2, 2);
      const float first = random.uniform(-40, 20) - (is_signed ? 128.0f : 0.0f);
      detail::CodeTable table;
      const auto code = [&](std::int64_t y) {
        return std::clamp<std::int64_t>(y, is_signed ? -128 : 0, is_signed ? 127 : 255);
      };
      for (std::size_t x = 0; x < 256; ++x)
        table[x] = static_cast<std::byte>(code(std::llround(double{slope} * static_cast<double>(x) + double{first})));
      const auto ramp = detail::fixed_ramp(detail::best_ramp(table, false, is_signed), table, is_signed);
      if (!ramp) continue;
      ++found;
      for (std::int64_t x = 0; x < 256; ++x) {
        const auto sum = static_cast<std::int16_t>((x * ramp->multiplier >> 8) + ramp->offset);
        REQUIRE(static_cast<std::byte>(code(sum * ramp->reducer >> 16)) == table[static_cast<std::size_t>(x)]);
      }
    }
    CHECK_GE(found, 95);
  }

  TEST_CASE("every descriptor is a stage, and its arrays are copied") {
    std::vector<float> x = Random(1).floats(24, -3, 3);
    const auto in = view<DataType::Float32>(x, {2, 4, 3});
    std::vector<float> gamma = {1, 2, 3, 4};
    const std::vector<float> kept = gamma;
    const auto check = [&](const auto& stage, const auto& kernel) {
      std::vector<std::byte> expected(x.size() * sizeof(float));
      REQUIRE(kernel(AnyConstView(in), view(expected, in.info()), stage, Context{}).ok());
      const Result<Plan> plan = (Pipeline(in.info()) << stage).plan();
      std::ranges::fill(gamma, 9.0f);
      CHECK(plan_output(plan, in) == expected);
      std::ranges::copy(kept, gamma.begin());
    };
    check(Standardize{.mean = gamma, .stddev = gamma}, QKERN_CALL(standardize));
    check(RmsNorm{.gamma = std::span(gamma).first(3)}, QKERN_CALL(rms_norm));
    check(InstanceNorm{.gamma = gamma, .beta = gamma}, QKERN_CALL(instance_norm));
    check(GroupNorm{.groups = 2, .gamma = gamma}, QKERN_CALL(group_norm));
    check(BatchNorm{.mean = gamma, .variance = gamma}, QKERN_CALL(batch_norm));
    check(L1Norm{}, QKERN_CALL(l1_norm));
    check(L2Norm{}, QKERN_CALL(l2_norm));
    check(Softmax{}, QKERN_CALL(softmax));
    check(LocalResponseNorm{}, QKERN_CALL(local_response_norm));
  }

  TEST_CASE("debug prints between stages, and integers can be requantized") {
    const std::array<std::int32_t, 4> sums = {4, -7, 9, -11};
    const auto in = view<DataType::Signed32>(sums, {4}, {.scale = 1});
    std::ostringstream log;
    Pipeline pipeline(in.info());
    pipeline << Requantize{.axis = 0, .bias = std::vector<std::int32_t>(4, 1)}
             << Debug{.name = std::string("sums"), .stream = &log}
             << to<DataType::QAsymmS8>({.scale = 4}, Requantize{});
    CHECK(plan_output(pipeline.plan(), in) == std::vector{std::byte{2}, std::byte{254}, std::byte{3}, std::byte{253}});
    CHECK_NE(log.str().find("\"sums\""), std::string::npos);
    CHECK_NE(log.str().find("-10"), std::string::npos);
  }

  TEST_CASE("a permute carries blocked parameters along") {
    const std::array<std::int8_t, 6> codes = {1, 2, 3, 4, 5, 6};
    const std::array scales = {1.0f, 10.0f, 100.0f, 1000.0f};
    const auto in = view<DataType::QSymmS8>(codes, {2, 3}, per_block(1, 2, scales));
    const Result<Plan> plan = (Pipeline(in.info()) << Permute{1, 0} << to<DataType::Float32>()).plan();
    REQUIRE(plan.ok());
    std::vector<float> y(6);
    REQUIRE(plan->run(in, view(y, plan->output())).ok());
    CHECK_EQ(y, std::vector<float>{1, 400, 2, 500, 30, 6000});
  }

  TEST_CASE("a hint holds for the stages after it, and falls back with a reason or fails") {
    const Target missing = is_available(Target::Neon) ? Target::Avx2 : Target::Neon;
    Pipeline pipeline(TensorInfo{.shape = {4}});
    pipeline << Pad{} << missing << Pad{} << Target::Reference << Pad{} << Pad{};
    const Result<Plan> plan = pipeline.plan({.target = Target::Reference});
    REQUIRE(plan.ok());
    std::vector<Target> targets;
    for (const PlannedStage& stage : plan->stages()) targets.push_back(stage.target);
    CHECK(targets == std::vector{Target::Reference, *selected_target(), Target::Reference, Target::Reference});
    CHECK_EQ(std::string(plan->stages()[0].fallback_reason), "");
    CHECK_NE(printed(*plan).find(std::string("not ") + name(missing) + ": it is not available"), std::string::npos);

    const Status refused = pipeline.plan({.allow_fallback = false}).status();
    CHECK_EQ(refused.code(), StatusCode::Unavailable);
    CHECK(std::string(refused.message()).starts_with("stage 2, pad: context: target "));
  }

  TEST_CASE("a bad stage is refused with its position and the cause") {
    const auto refusal = [](const auto& stage) {
      return std::string((Pipeline(TensorInfo{.shape = {2, 3}}) << Permute{1, 0} << stage).plan().status().message());
    };
    CHECK_EQ(refusal(Permute{0, 0}), "stage 2, permute: order [0, 0] names axis 0 twice");
    CHECK_EQ(refusal(Standardize{.mean = imagenet_mean}),
             "stage 2, standardize: mean has 3 values, but axis 1 has extent 2");
    CHECK_EQ(refusal(to<DataType::QAsymmS8>({0.0f})),
             "stage 2, to: out: scale must be finite and positive, but is zero");
    CHECK_EQ(refusal(Requantize{}), "stage 2, requantize: in must hold integer codes, but is Float32");
    CHECK(refusal(Debug{.digits = 0}).starts_with("stage 2, debug: digits"));
    CHECK_EQ(std::string(Pipeline(TensorInfo{.shape = {-1}}).plan().status().message()),
             "plan: input: shape [-1] has a negative extent");
  }

  TEST_CASE("run needs no workspace from its caller, however large the plan's is") {
    const std::vector<float> x(200000, 3);
    std::vector<std::int8_t> q(x.size());
    const auto in = view<DataType::Float32>(x, {x.size()});
    const Plan plan = *(Pipeline(in.info()) << RmsNorm{} << to<DataType::QAsymmS8>({.scale = 0.25f})).plan();
    REQUIRE_GT(plan.workspace_bytes(), 800000);
    REQUIRE(plan.run(in, view(q, plan.output())).ok());
    CHECK(q == std::vector<std::int8_t>(x.size(), 4));
  }

  TEST_CASE("an image needs no parameters") {
    const std::array<std::uint8_t, 2> pixels = {10, 200};
    const auto in = view<DataType::QAsymmU8>(pixels, {1, 1, 2});
    for (const Fusion fusion : {Fusion::Always, Fusion::Off}) {
      const Plan plan = *(Pipeline(in.info()) << SelectChannels{1, 0} << to<DataType::Float32>()).plan({}, fusion);
      std::array<float, 2> y{};
      REQUIRE(plan.run(in, view(y, plan.output())).ok());
      CHECK_EQ(y, std::array{200.0f, 10.0f});
    }
  }

  TEST_CASE("planning refuses a stage that grows too much, and leaves one with long tables unfused") {
    const TensorInfo image{DataType::QAsymmU8, {5, 5, 3}};
    const auto plan_with = [&](const auto& stage) {
      return (Pipeline(image) << Standardize{2, {1, 2, 3}} << to<DataType::QAsymmU8>({1.0f}) << stage
                              << Permute{2, 0, 1})
          .plan({}, Fusion::Always);
    };
    CHECK_EQ(std::string(plan_with(Pad{.after = {0, Index{1} << 40, 0}, .mode = PadMode::Edge}).status().message()),
             "stage 3, pad: a stage can lengthen an axis by up to 16777216 elements, but axis 1 would go from 5 to "
             "1099511627781");
    CHECK_FALSE(plan_with(Resize{1 << 30, 1}).ok());
    CHECK_FALSE(plan_with(Letterbox{1, 1 << 30}).ok());
    const auto runs_alone = [](const Result<Plan>& plan) {
      REQUIRE(plan.ok());
      return plan->stages()[1].pass < plan->stages()[2].pass && plan->stages()[2].pass < plan->stages()[3].pass;
    };
    CHECK(runs_alone(plan_with(Pad{.after = {0, 1 << 24, 0}, .mode = PadMode::Reflect})));
    CHECK(runs_alone(plan_with(Resize{1 << 24, 1})));
    CHECK_FALSE(runs_alone(plan_with(Resize{1 << 16, 1})));
    CHECK(plan_with(Pad{.after = {0, 0, 1 << 24}}).ok());
  }

  TEST_CASE("run refuses what was not planned, and writes nothing") {
    std::vector<float> x(20000);
    std::vector<std::int8_t> q(20000, 7);
    const auto in = view<DataType::Float32>(x, {20000});
    const auto out = view<DataType::QAsymmS8>(q, {20000});
    const Plan plan = *(Pipeline(in.info()) << LayerNorm{} << to<DataType::QAsymmS8>({.scale = 1})).plan();
    std::vector<std::byte> workspace(plan.workspace_bytes());
    const auto expect = [&](const Status& status, const char* message) {
      CHECK_EQ(std::string(status.message()), message);
    };
    expect(plan.run(in, out, std::span(workspace).first(9)), "run: workspace has 9 bytes, but the plan needs 80063");
    expect(plan.run(view<DataType::Float32>(x, {2}), out, workspace), "run: in: shape must be [20000], but is [2]");
    expect(plan.run(in, view<DataType::QSymmS8>(q, {20000}), workspace),
           "run: out: type must be QAsymmS8, but is QSymmS8");
    expect(plan.run(in, view<DataType::QAsymmS8>(q, {20000}, {2.0f}), workspace),
           "run: out: its scale and zero point are not those that were planned");
    expect(plan.run(view(workspace, in.info()), out, workspace), "run: workspace and in overlap");
    CHECK(q == std::vector<std::int8_t>(20000, 7));
  }

  TEST_CASE("copies of a pipeline grow apart, and a plan outlives them") {
    const std::array x = {1.0f, 2.0f};
    const auto in = view<DataType::Float32>(x, {2});
    const auto plan_with = [&](float mean) {
      Pipeline first(in.info());
      first << Standardize{.stddev = {0.5f}};
      Pipeline second = first;
      first << Standardize{.mean = {100}};
      return (second << Standardize{.mean = {mean}} << to<DataType::QAsymmU8>({.scale = 1})).plan();
    };
    CHECK(plan_output(plan_with(1), in) == std::vector{std::byte{1}, std::byte{3}});
  }

  TEST_CASE("the descriptor that to() gives may be changed") {
    const std::array<std::int8_t, 3> codes = {-3, 3, 100};
    const auto in = view<DataType::QAsymmS8>(codes, {3}, {.scale = 1});
    To changed = to<DataType::Float32>();
    changed.type = DataType::QAsymmU8;
    changed.quantization = {.scale = 2, .zero_point = 10};
    CHECK(plan_output((Pipeline(in.info()) << Pad{} << changed).plan(), in) ==
          std::vector{std::byte{8}, std::byte{12}, std::byte{60}});
    changed.rounding.rescaling = Rescaling::FixedPointSingle;  // Its ties go up.
    CHECK(plan_output((Pipeline(in.info()) << changed).plan(), in) ==
          std::vector{std::byte{9}, std::byte{12}, std::byte{60}});
  }
}

}  // namespace qkern::test
