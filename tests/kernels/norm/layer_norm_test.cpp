#include "support/eigen_oracle.hpp"
#include "support/groups.hpp"

namespace qkern::test {
namespace {

/// The bound in docs/types.md.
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

  TEST_CASE("every short length, and a tail after the longest run") {
    Random random(1);
    for (Index n = 1; n <= 1027; n += n == 50 ? 977 : 1) {
      Tensor in(DataType::Float32, {n < 1000 ? 19 : 2, n});
      Tensor out(DataType::Float32, in.shape());
      random.fill_with_reals(in, 1, 3);
      const std::vector<float> values = random.floats(n, -2, 2);
      require_accurate_layer_norm(in, out, n % 2 == 0 ? LayerNorm{.beta = values} : LayerNorm{.gamma = values}, n);
    }
  }

  TEST_CASE("tensors that are stored in another order of their axes") {
    for_trials(60, [](Random& random) {
      GroupedOperands o = reordered_operands(random, 8);
      const Shape& shape = o.in.shape();
      const Index group_size = std::accumulate(shape.begin() + o.axis, shape.end(), Index{1}, std::multiplies());
      const std::vector<float> gamma = random.floats(random.one_in(3) ? 0 : group_size, -2, 2);
      const std::vector<float> beta = random.floats(random.one_in(3) ? 0 : group_size, -1, 1);
      require_accurate_layer_norm(o.in, o.out, {.axis = o.spelled_axis, .gamma = gamma, .beta = beta}, group_size);
    });
  }

  TEST_CASE("long rows, whose sums are taken in parts") {
    for_trials(24, [](Random& random) {
      const Index n = 1024 * random.between(1, 5) + random.pick(std::array{-1, 0, 3, 17});
      Tensor in(DataType::Float32, {n < 3000 ? 18 : 3, n});
      Tensor out(DataType::Float32, in.shape());
      random.fill_with_reals(in, -1, 1.5);
      const std::vector<float> gamma = random.floats(random.one_in(3) ? 0 : n, -2, 2);
      const std::vector<float> beta = random.floats(random.one_in(3) ? 0 : n, -1, 1);
      require_accurate_layer_norm(in, out, {.gamma = gamma, .beta = beta}, n);
    });
  }

  TEST_CASE("a spread far below the spacing of floats at the mean") {
    for (const float mean : {0.1f, 1234567.9f, -3.3e12f}) {
      Tensor in(DataType::Float32, {1000});
      Tensor out(DataType::Float32, {1000});
      for (std::size_t i = 0; i < in.size(); ++i) in.set_bits(i, in.encoded(i, mean) + (i == 7 ? 1 : 0));
      require_accurate_layer_norm(in, out, {.epsilon = 0}, 1000);
    }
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

  TEST_CASE("in place and packed codes give the same bytes") {
    require_same_by_any_route({3, 1001}, [](const AnyConstView& in, const AnyView& out, const Context& c) {
      return layer_norm(in, out, {}, c);
    });
  }

  TEST_CASE("the statistics keep their bounds") {
    for_grouped_trials(100, 4, [](Random& random, GroupedOperands& o) {
      const Groups groups = groups_by(o.in, [&](int axis) { return axis < o.axis ? 1 : o.in.shape()[axis]; });
      std::vector<float> means(random.one_in(4) ? 0 : groups.size());
      std::vector<float> inverses(random.one_in(4) ? 0 : groups.size());
      const LayerNorm norm{.axis = o.spelled_axis};
      const eigen::Values x = o.in.reals();
      const auto is_within = [](double got, double expected, double margin) {
        return std::isnan(expected) ? std::isnan(got) : got == expected || std::abs(got - expected) <= margin;
      };
      const auto verify = [&] {
        for (std::size_t g = 0; g < groups.size(); ++g) {
          const auto n = static_cast<double>(groups[g].size());
          double sum = 0;
          double squares = 0;
          for (const std::size_t i : groups[g]) sum += x[i];
          for (const std::size_t i : groups[g]) squares += std::pow(x[i] - sum / n, 2);
          const double stddev = std::sqrt(squares / n + norm.epsilon);
          if (!means.empty()) REQUIRE(is_within(means[g], sum / n, 4e-6 * stddev + 1e-7 * std::abs(sum / n)));
          if (!inverses.empty()) REQUIRE(is_within(inverses[g], 1 / stddev, 4e-6 / stddev + 1e-44));
        }
        for (std::vector<float>* values : {&means, &inverses}) values->assign(values->size(), -1);
      };
      on_every_target([&](const Context& c) { return layer_norm(o.in.view(), o.out.view(), norm, means, inverses, c); },
                      verify);
    });
  }

  TEST_CASE("a group of no elements has NaN for statistics") {
    const Tensor empty(DataType::Float32, {1, 0});
    std::array mean = {0.0f};
    std::array inverse = {0.0f};
    REQUIRE(layer_norm(empty.view(), empty.view(), {}, mean, inverse).ok());
    CHECK(std::isnan(mean[0]));
    CHECK(std::isnan(inverse[0]));
  }

  TEST_CASE_FIXTURE(NormRefusals, "refused statistics") {
    const auto in_y = [&](std::size_t first, std::size_t count) { return std::span(y).subspan(first, count); };
    const std::string overlaps = " overlaps another argument";
    expect(layer_norm(in, out, {}, in_y(10, 3), {}), "layer_norm: mean has 3 values, but there are 2 groups");
    expect(layer_norm(in, out, {}, in_y(10, 2), in_y(12, 1)),
           "layer_norm: inverse_stddev has 1 values, but there are 2 groups");
    expect(layer_norm(in, out, {}, in_y(5, 2), {}), "layer_norm: mean" + overlaps);
    expect(layer_norm(in, out, {}, in_y(10, 2), in_y(11, 2)), "layer_norm: mean" + overlaps);
    expect(layer_norm(in, out, {}, {}, std::span(x).subspan(5, 2)), "layer_norm: inverse_stddev" + overlaps);
    expect(layer_norm(in, out, {.gamma = in_y(10, 3)}, in_y(12, 2), {}), "layer_norm: mean" + overlaps);
    expect(layer_norm(in, out, {.beta = in_y(10, 3)}, in_y(12, 2), {}), "layer_norm: mean" + overlaps);
    const TensorInfo scaled{DataType::QSymmS8, {2, 3}, per_axis(0, in_y(10, 2))};
    expect(layer_norm(in, view(y, scaled), {}, in_y(10, 2), {}), "layer_norm: mean" + overlaps);
  }
}

}  // namespace qkern::test
