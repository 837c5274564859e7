#include "support/eigen_oracle.hpp"
#include "support/random.hpp"

namespace qkern::test {
namespace {

/// The bound in docs/numerics.md.
void require_accurate_layer_norm(const Tensor& in, Tensor& out, const LayerNorm& norm, Index group_size) {
  eigen::Values expected = eigen::normalize(in.reals(), group_size, norm.epsilon);
  eigen::Values tolerance(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) {
    const double gamma = norm.gamma.empty() ? 1 : norm.gamma[i % norm.gamma.size()];
    const double beta = norm.beta.empty() ? 0 : norm.beta[i % norm.beta.size()];
    tolerance[i] = 4e-6 * ((1 + std::abs(expected[i])) * std::abs(gamma) + std::abs(beta));
    expected[i] = expected[i] * gamma + beta;
  }
  INFO("from ", in.describe(), " axis ", norm.axis);
  require_close(out, expected, tolerance, [&](const Context& c) { return layer_norm(in.view(), out.view(), norm, c); });
}

}  // namespace

TEST_SUITE("layer_norm") {
  TEST_CASE("any types, layout and axis") {
    for_trials(300, [](Random& random) {
      const Shape shape = random.shape(1 + random.below(4), 5000);
      const int axis = random.below(shape.rank());
      const Index group_size = std::accumulate(shape.begin() + axis, shape.end(), Index{1}, std::multiplies());
      const DataType from = random.type();
      const DataType to =
          random.one_in(2) ? DataType::Float32 : specs.at(static_cast<std::size_t>(random.below(9))).type;
      Tensor in = random.tensor(from, shape, random.parameters(from, shape, 16));
      Tensor out = random.tensor(to, shape, random.parameters(to, shape, 8));
      random.fill_with_reals(in, random.uniform(-8, 7), 8);
      const std::vector<float> gamma = random.floats(random.one_in(3) ? 0 : group_size, -2, 2);
      const std::vector<float> beta = random.floats(random.one_in(3) ? 0 : group_size, -1, 1);
      const LayerNorm norm{.axis = random.one_in(2) ? axis : axis - shape.rank(), .gamma = gamma, .beta = beta};
      require_accurate_layer_norm(in, out, norm, group_size);
    });
  }

  TEST_CASE("large means, outliers, and magnitudes whose squares leave f32") {
    for_trials(200, [](Random& random) {
      const Index n = random.pick(std::array<Index, 5>{2, 3, 100, 768, 20001});
      const double mean = std::pow(10.0, random.uniform(-30, 30)) * (random.one_in(2) ? 1 : -1);
      const double spread = mean * std::pow(10.0, random.uniform(-8, 2));
      Tensor in(DataType::Float32, {n});
      Tensor out(DataType::Float32, {n});
      random.fill_with_reals(in, mean - spread, mean + spread);
      in.set_bits(0, in.encoded(0, static_cast<float>(mean * (random.one_in(3) ? 1000 : 1 + 1e-6))));
      require_accurate_layer_norm(in, out, {.epsilon = random.one_in(2) ? 0.0f : 1e-5f}, n);
    });
  }

  TEST_CASE("NaN and infinity spoil their own group alone") {
    Random random(1);
    Tensor in(DataType::Float32, {4, 50});
    Tensor out(DataType::Float32, {4, 50});
    random.fill_with_reals(in, -1, 1);
    in.set_bits(7, 0x7fc00000);
    in.set_bits(149, 0x7f800000);
    require_accurate_layer_norm(in, out, {}, 50);
  }

  TEST_CASE("in place gives the same bytes") {
    Random random(1);
    const std::vector<float> x = random.floats(3 * 1000, 5, 9);
    for (const Context& context : contexts()) {
      std::vector<float> apart(x.size());
      std::vector<float> same = x;
      const auto both = view<DataType::Float32>(same, {3, 1000});
      REQUIRE(layer_norm(both, view<DataType::Float32>(apart, {3, 1000}), {}, context).ok());
      REQUIRE(layer_norm(both, both, {}, context).ok());
      CHECK_EQ(same, apart);
    }
  }
}

}  // namespace qkern::test
