#include "pipeline/leaky_relu/leaky_relu.hpp"
#include "support/plans.hpp"
#include "support/tensor.hpp"

namespace qkern::test {

TEST_SUITE("outside_stage") {
  TEST_CASE("a stage from outside the library is checked, owns its arrays, and fuses with the others") {
    constexpr Index pixels = 70;
    constexpr std::array slopes = {0.5f, 0.25f, 0.0f};
    std::vector<std::int8_t> codes(3 * pixels);
    for (std::size_t i = 0; i < codes.size(); ++i) codes[i] = static_cast<std::int8_t>(static_cast<int>(i) - 105);
    const auto in = view<DataType::QAsymmS8>(codes, {pixels, 3}, {.scale = 4});

    std::vector<std::byte> expected;  // Planes, each with a border of one pixel before it.
    for (std::size_t c = 0; c < 3; ++c) {
      for (Index i = -1; i < pixels; ++i) {
        const float x = i < 0 ? -8.0f : 4 * static_cast<float>(codes[3 * static_cast<std::size_t>(i) + c]);
        expected.push_back(static_cast<std::byte>(std::clamp(static_cast<int>(x < 0 ? x * slopes[c] : x), -128, 127)));
      }
    }

    Pipeline pipeline(in.info());
    pipeline << Pad{.before = {1, 0}, .fill = Fill::real(-8)}
             << leaky::LeakyRelu{.slopes = std::vector(slopes.begin(), slopes.end())} << Permute{1, 0}
             << to<DataType::QAsymmS8>({.scale = 1});
    for (const Context& context : contexts()) {
      const Result<Plan> plan = pipeline.plan(context);
      CHECK(plan_output(plan, in) == expected);
      CHECK_EQ(pass_numbers(*plan), std::vector(4, 1));
      CHECK_EQ(std::string(plan->stages()[1].name), "leaky_relu");
      CHECK(plan_output(pipeline.plan(context, Fusion::Off), in) == expected);
    }

    CHECK_EQ(std::string((Pipeline(in.info()) << leaky::LeakyRelu{.slopes = {1, 2}}).plan().status().message()),
             "stage 1, leaky_relu: slopes has 2 values, but axis -1 has extent 3");
  }
}

}  // namespace qkern::test
