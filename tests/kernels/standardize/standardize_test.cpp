#include "support/random.hpp"

namespace qkern::test {

TEST_SUITE("standardize") {
  TEST_CASE("any types, layout and axis, with a value per channel, for all, or none") {
    for_trials(400, [](Random& random) {
      const Shape shape = random.shape(1 + random.below(4), 4000);
      const int axis = random.below(shape.rank());
      Tensor in = random.tensor(random.one_in(2) ? DataType::Float32 : random.type(), shape);
      Tensor out = random.tensor(random.one_in(2) ? DataType::Float32 : random.type(), shape);
      random.fill_for(in, out);
      const std::array<Index, 4> counts = {0, 1, shape[axis], shape[axis]};
      const double size = random.one_in(8) ? 1e-39 : 4;  // Subnormal differences must survive.
      const std::vector<float> mean = random.floats(random.pick(counts), -size, size);
      const std::vector<float> stddev = random.floats(random.pick(counts), size / 8, size);
      const Rounding rule = random.pick(presets);

      std::vector<Bits> expected(in.size());
      for (std::size_t i = 0; i < in.size(); ++i) {
        const auto value = [&](const std::vector<float>& values, double absent) {
          return values.empty() ? absent : values[in.coordinate(i, axis) % values.size()];
        };
        const double result = to_f32(double{in.real(i)} - value(mean, 0)) / value(stddev, 1);
        const Bits quiet_input = std::bit_cast<Bits>(in.real(i)) | 0x0040'0000;
        expected[i] =
            out.encoded(i, std::isnan(result) ? std::bit_cast<float>(quiet_input) : static_cast<float>(result), rule);
      }
      const Standardize by{.axis = random.one_in(2) ? axis : axis - shape.rank(), .mean = mean, .stddev = stddev};
      INFO("from ", in.describe());
      require_bits(out, expected, [&](const Context& c) { return standardize(in.view(), out.view(), by, rule, c); });
    });
  }

  TEST_CASE("in place") {
    const std::array mean = {1.0f, 2.0f};
    const std::array stddev = {2.0f, 4.0f};
    std::vector<float> x;
    on_every_target(
        [&](const Context& context) {
          x = {3, 4, 5, 10};
          const auto both = view<DataType::Float32>(x, {2, 2});
          return standardize(both, both, {.mean = mean, .stddev = stddev}, context);
        },
        [&] { CHECK_EQ(x, std::vector{1.0f, 0.5f, 2.0f, 2.0f}); });
  }
}

}  // namespace qkern::test
