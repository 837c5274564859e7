#include "support/eigen_oracle.hpp"
#include "support/groups.hpp"

namespace qkern::test {
namespace {

double value_or(const std::vector<float>& values, std::size_t i, double absent) {
  return values.empty() ? absent : values[i % values.size()];
}

/// None, one for all, or one per channel.
std::vector<float> channel_values(Random& random, const GroupedOperands& operands, double low, double high) {
  const Index channels = operands.in.shape()[operands.axis];
  return random.floats(random.pick(std::array<Index, 4>{0, 1, channels, channels}), low, high);
}

/// `x / divisor_of(sum of |x|^power, count)` in each group, or zeros if the divisor is 0.
template <class DivisorOf>
eigen::Values divided_by(const Tensor& in, const Groups& groups, int power, const DivisorOf& divisor_of) {
  return map_groups(in, groups, [&](eigen::Values x) {
    double sum = 0;
    for (const double value : x) sum += std::pow(std::abs(value), power);
    const double divisor = std::isnan(sum) ? sum : divisor_of(sum, static_cast<double>(x.size()));
    for (double& value : x) value = divisor == 0 ? 0 : value / divisor;
    return x;
  });
}

/// The bound in docs/types.md for L1, L2 and RMS.
template <class Kernel>
void require_accurate_quotients(Tensor& out, eigen::Values y, const std::vector<float>& gamma, const Kernel& kernel) {
  eigen::Values tolerance(y.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    y[i] *= value_or(gamma, i, 1);
    tolerance[i] = 4e-6 * std::abs(y[i]) + 1e-37 * (1 + std::abs(value_or(gamma, i, 1)));
  }
  require_close(out, y, tolerance, kernel);
}

/// The bound there for instance, group and batch normalization, given the normalized values.
template <class Kernel>
void require_accurate_channels(GroupedOperands& operands, eigen::Values z, const std::vector<float>& gammas,
                               const std::vector<float>& betas, const Kernel& kernel) {
  eigen::Values tolerance(z.size());
  for (std::size_t i = 0; i < z.size(); ++i) {
    const double gamma = value_or(gammas, operands.in.coordinate(i, operands.axis), 1);
    const double beta = value_or(betas, operands.in.coordinate(i, operands.axis), 0);
    tolerance[i] = 4e-6 * ((1 + std::abs(z[i])) * std::abs(gamma) + std::abs(beta));
    z[i] = z[i] * gamma + beta;
  }
  require_close(operands.out, z, tolerance, kernel);
}

eigen::Values normalized_by_channels(const GroupedOperands& operands, Index channels_per_group, float epsilon) {
  const Groups groups = groups_by(operands.in, [&](int axis) {
    return axis == operands.axis ? channels_per_group : axis == 0 ? 1 : operands.in.shape()[axis];
  });
  return map_groups(operands.in, groups,
                    [&](const eigen::Values& x) { return eigen::normalize(x, std::ssize(x), epsilon); });
}

float norm_epsilon(Random& random) { return random.pick(std::array{0.0f, 1e-12f, 1e-5f, 30.0f}); }

/// Calls a kernel with this descriptor on any views.
#define QKERN_TEST_CALL(kernel, ...) \
  [&](const AnyConstView& from, const AnyView& to, const Context& c) { return kernel(from, to, __VA_ARGS__, c); }

}  // namespace

TEST_SUITE("normalizations") {
  TEST_CASE("l1_norm keeps its bound") {
    for_grouped_trials(100, 1, [](Random& random, GroupedOperands& o) {
      const L1Norm norm{o.spelled_axis, norm_epsilon(random)};
      const auto divisor = [&](double sum, double) { return std::max<double>(sum, norm.epsilon); };
      require_accurate_quotients(o.out, divided_by(o.in, groups_along(o.in, o.axis), 1, divisor), {},
                                 [&](const Context& c) { return l1_norm(o.in.view(), o.out.view(), norm, c); });
    });
  }

  TEST_CASE("l2_norm keeps its bound") {
    for_grouped_trials(100, 1, [](Random& random, GroupedOperands& o) {
      const bool armnn = random.one_in(2);
      const float epsilon = norm_epsilon(random);
      const L2Norm norm = armnn ? L2Norm::armnn(o.spelled_axis, epsilon) : L2Norm::pytorch(o.spelled_axis, epsilon);
      const auto divisor = [&](double sum, double) {
        return armnn ? std::sqrt(std::max<double>(sum, epsilon)) : std::max<double>(std::sqrt(sum), epsilon);
      };
      require_accurate_quotients(o.out, divided_by(o.in, groups_along(o.in, o.axis), 2, divisor), {},
                                 [&](const Context& c) { return l2_norm(o.in.view(), o.out.view(), norm, c); });
    });
  }

  TEST_CASE("every short length of a middle axis") {
    Random random(1);
    for (Index n = 1; n <= 70; ++n) {
      for (const Index columns : {2, 3, 5}) {
        Tensor in(DataType::Float32, {9, n, columns});
        Tensor out(DataType::Float32, in.shape());
        random.fill_with_reals(in, -3, 3);
        const auto root = [](double sum, double) { return std::sqrt(sum); };
        require_accurate_quotients(out, divided_by(in, groups_along(in, 1), 2, root), {}, [&](const Context& c) {
          return l2_norm(in.view(), out.view(), L2Norm::pytorch(1, 0), c);
        });
      }
    }
  }

  TEST_CASE("rms_norm keeps its bound") {
    for_grouped_trials(100, 4, [](Random& random, GroupedOperands& o) {
      const Groups groups = groups_by(o.in, [&](int axis) { return axis < o.axis ? 1 : o.in.shape()[axis]; });
      const std::vector<float> gamma = random.floats(random.one_in(3) ? 0 : std::ssize(groups[0]), -2, 2);
      const RmsNorm norm{o.spelled_axis, random.one_in(2) ? 1e-5f : 1e-40f, gamma};
      const auto divisor = [&](double sum, double count) { return std::sqrt(sum / count + norm.epsilon); };
      require_accurate_quotients(o.out, divided_by(o.in, groups, 2, divisor), gamma,
                                 [&](const Context& c) { return rms_norm(o.in.view(), o.out.view(), norm, c); });
    });
  }

  TEST_CASE("instance_norm keeps its bound") {
    for_grouped_trials(120, 4, [](Random& random, GroupedOperands& o) {
      const std::vector<float> gamma = channel_values(random, o, -2, 2);
      const std::vector<float> beta = channel_values(random, o, -1, 1);
      const InstanceNorm norm{o.spelled_axis, o.out.spec().quantized() ? 1e-5f : norm_epsilon(random), gamma, beta};
      require_accurate_channels(o, normalized_by_channels(o, 1, norm.epsilon), gamma, beta,
                                [&](const Context& c) { return instance_norm(o.in.view(), o.out.view(), norm, c); });
    });
  }

  TEST_CASE("group_norm keeps its bound") {
    for_grouped_trials(120, 4, [](Random& random, GroupedOperands& o) {
      const Index channels = o.in.shape()[o.axis];
      Index groups = random.between(1, channels);
      while (channels % groups != 0) --groups;
      const std::vector<float> gamma = channel_values(random, o, -2, 2);
      const std::vector<float> beta = channel_values(random, o, -1, 1);
      const GroupNorm norm{.groups = groups, .axis = o.spelled_axis, .gamma = gamma, .beta = beta};
      require_accurate_channels(o, normalized_by_channels(o, channels / groups, norm.epsilon), gamma, beta,
                                [&](const Context& c) { return group_norm(o.in.view(), o.out.view(), norm, c); });
    });
  }

  TEST_CASE("batch_norm keeps its bound") {
    for_grouped_trials(100, 4, [](Random& random, GroupedOperands& o) {
      eigen::Values z = o.in.reals();
      const double near = std::isfinite(z[0]) ? z[0] : 0;
      const std::vector<float> mean = channel_values(random, o, near, near * 1.001);
      const std::vector<float> variance = channel_values(random, o, 5, random.one_in(4) ? 1e38 : 9);
      const std::vector<float> gamma = channel_values(random, o, -1, 1);
      const std::vector<float> beta = channel_values(random, o, -1, 1);
      const BatchNorm norm{o.spelled_axis, norm_epsilon(random), mean, variance, gamma, beta};
      for (std::size_t i = 0; i < z.size(); ++i) {
        const std::size_t channel = o.in.coordinate(i, o.axis);
        z[i] = (z[i] - value_or(mean, channel, 0)) / std::sqrt(value_or(variance, channel, 1) + norm.epsilon);
      }
      require_accurate_channels(o, z, gamma, beta,
                                [&](const Context& c) { return batch_norm(o.in.view(), o.out.view(), norm, c); });
    });
  }

  TEST_CASE("each L2 preset places epsilon as its runtime does") {
    const std::vector x = {3e-7f, 4e-7f};
    require_values({1, 2}, x, {0.6, 0.8}, QKERN_TEST_CALL(l2_norm, L2Norm::onnx()));
    require_values({1, 2}, x, {0.6, 0.8}, QKERN_TEST_CALL(l2_norm, L2Norm::pytorch()));
    require_values({1, 2}, x, {0.3, 0.4}, QKERN_TEST_CALL(l2_norm, L2Norm::tflite()));
    require_values({1, 2}, x, {0.3, 0.4}, QKERN_TEST_CALL(l2_norm, L2Norm::armnn()));
    require_values({1, 2}, x, {0.3, 0.4}, QKERN_TEST_CALL(l2_norm, L2Norm::compute_library(1)));
  }

  TEST_CASE("a norm of zero gives zeros, and sums beyond f32 survive") {
    const std::vector x = {0.0f, 1.5e38f, 3e-30f, 0x3p-149f, 0.0f, -2e38f, 4e-30f, 0x4p-149f};
    require_values({2, 4}, x, {0, 0.6, 0.6, 0.6, 0, -0.8, 0.8, 0.8}, QKERN_TEST_CALL(l2_norm, {.axis = 0}));
    require_values({2, 4}, x, {0, 3.0 / 7, 3.0 / 7, 3.0 / 7, 0, -4.0 / 7, 4.0 / 7, 4.0 / 7},
                   QKERN_TEST_CALL(l1_norm, {.axis = 0}));
    require_values({2, 2}, {0, 0, 3, -4}, {0, 0, 0.6, -0.8}, QKERN_TEST_CALL(l2_norm, {}));
    const std::array mean = {-3e38f};
    const std::array variance = {1e38f};
    require_values({1, 1}, {3e38f}, {6e19}, QKERN_TEST_CALL(batch_norm, {.mean = mean, .variance = variance}));
  }

  TEST_CASE("the error does not grow with the length of an outer axis") {
    // Equal terms round the same way at each step, so one f32 sum of them all would be off by a part in 10,000.
    constexpr Index rows = 20000;
    Tensor out(DataType::Float32, {rows, 2});
    const std::vector<float> x(out.size(), 0.1f);
    const AnyConstView in = view<DataType::Float32>(x, out.shape());
    require_accurate_quotients(out, eigen::Values(x.size(), 1.0 / rows), {},
                               [&](const Context& c) { return l1_norm(in, out.view(), {.axis = 0}, c); });
  }

  TEST_CASE("in place and packed codes give the same bytes") {
    for (const Shape& shape : {Shape{3, 6, 5}, Shape{1, 4, 901}}) {
      for (const int axis : {1, 2}) {
        require_same_by_any_route(shape, QKERN_TEST_CALL(l1_norm, {.axis = axis}));
        require_same_by_any_route(shape, QKERN_TEST_CALL(l2_norm, {.axis = axis}));
        require_same_by_any_route(shape, QKERN_TEST_CALL(rms_norm, {.axis = axis}));
        require_same_by_any_route(shape, QKERN_TEST_CALL(instance_norm, {.axis = axis}));
        require_same_by_any_route(shape, QKERN_TEST_CALL(batch_norm, {.axis = axis}));
      }
      require_same_by_any_route(shape, QKERN_TEST_CALL(group_norm, {.groups = 2}));
    }
  }

  TEST_CASE("equal samples give equal bytes, in the first batch of groups or a later one") {
    Random random(1);
    for (const Index width : {70, 333, 2100}) {
      const Shape shape{1 + 9000 / width, 2, width};
      const std::vector<float> sample = random.floats(2 * width, -3, 4);
      const std::vector<float> gamma = random.floats(2, 1, 2);
      std::vector<float> x;
      for (Index i = 0; i < shape[0]; ++i) x.insert(x.end(), sample.begin(), sample.end());
      const auto require_equal_samples = [&](const auto& kernel) {
        for (const Context& context : contexts()) {
          std::vector<float> y = x;
          const AnyView in_place = view<DataType::Float32>(y, shape);
          REQUIRE(kernel(in_place, in_place, context).ok());
          CHECK(std::equal(y.data() + sample.size(), y.data() + y.size(), y.data()));
        }
      };
      require_equal_samples(QKERN_TEST_CALL(layer_norm, {.axis = 1}));
      require_equal_samples(QKERN_TEST_CALL(rms_norm, {.axis = 1, .gamma = sample}));
      require_equal_samples(QKERN_TEST_CALL(group_norm, {.gamma = gamma}));
      require_equal_samples(QKERN_TEST_CALL(softmax, {}));
    }
  }

  TEST_CASE("a short row gives the same bytes alone as among many") {
    Random random(1);
    for (const Index width : {3, 10, 31}) {
      const std::vector<float> x = random.floats(64 * width, -3, 4);
      const auto require_equal_first_rows = [&](const auto& kernel) {
        for (const Context& context : contexts()) {
          std::vector<float> many = x;
          std::vector<float> one(x.begin(), x.begin() + width);
          const AnyView all_rows = view<DataType::Float32>(many, {64, width});
          const AnyView first_row = view<DataType::Float32>(one, {1, width});
          REQUIRE(kernel(all_rows, all_rows, context).ok());
          REQUIRE(kernel(first_row, first_row, context).ok());
          CHECK(std::equal(one.begin(), one.end(), many.begin()));
        }
      };
      require_equal_first_rows(QKERN_TEST_CALL(layer_norm, {}));
      require_equal_first_rows(QKERN_TEST_CALL(softmax, {}));
    }
  }

  TEST_CASE("the rounding preset decides ties") {
    const std::array x = {1.0f, 3.0f};
    std::array<std::int8_t, 2> codes{};
    const auto in = view<DataType::Float32>(x, {2});
    const auto out = view<DataType::QAsymmS8>(codes, {2}, {.scale = 0.5f});
    on_every_target([&](const Context& c) { return l1_norm(in, out, {}, c); }, [&] { CHECK_EQ(codes[0], 0); });
    on_every_target([&](const Context& c) { return l1_norm(in, out, {}, rounding::armnn, c); },
                    [&] { CHECK_EQ(codes[0], 1); });
  }

  TEST_CASE("scalars and empty tensors") {
    for (const Shape& shape : {Shape{}, Shape{0, 2}, Shape{2, 0, 3}, Shape{2, 3, 0}}) {
      const std::size_t n = shape.rank() == 0 ? 1 : 0;
      const std::vector<float> x(n, -2);
      require_values(shape, x, eigen::Values(n, -1), QKERN_TEST_CALL(l1_norm, {}));
      require_values(shape, x, eigen::Values(n, -1), QKERN_TEST_CALL(l2_norm, {}));
      require_values(shape, x, eigen::Values(n, -0.5), QKERN_TEST_CALL(rms_norm, {.epsilon = 12}));
      require_values(shape, x, eigen::Values(n, 0), QKERN_TEST_CALL(instance_norm, {}));
      require_values(shape, x, eigen::Values(n, 0), QKERN_TEST_CALL(group_norm, {}));
      require_values(shape, x, eigen::Values(n, -1), QKERN_TEST_CALL(batch_norm, {.epsilon = 3}));
    }
  }

  TEST_CASE_FIXTURE(NormRefusals, "refusals") {
    const std::array two = {1.0f, 1.0f};
    const std::array signs = {1.0f, 0.0f, -1.0f};
    const std::array nan = {std::nanf("")};
    const std::span<const float> inside(y.data(), 3);
    const std::string not_negative = " must be finite and at least 0, but is ";
    expect(l1_norm(in, out, {.axis = 2}), "l1_norm: axis 2 is out of range for rank 2");
    expect(l1_norm(in, out, {.epsilon = -1}), "l1_norm: epsilon" + not_negative + "negative");
    expect(l2_norm(in, out, {.axis = -3}), "l2_norm: axis -3 is out of range for rank 2");
    expect(l2_norm(in, out, {.epsilon = nan[0]}), "l2_norm: epsilon" + not_negative + "NaN");
    expect(l2_norm(in, view<DataType::Float32>(y, {3, 2})), "l2_norm: out: shape must be [2, 3], but is [3, 2]");
    expect(rms_norm(in, out, {.axis = 2}), "rms_norm: axis 2 is out of range for rank 2");
    expect(rms_norm(in, out, {.gamma = two}), "rms_norm: gamma has 2 values, but the normalized axes hold 3");
    expect(rms_norm(in, out, {.gamma = inside}), "rms_norm: gamma and out overlap");
    expect(instance_norm(in, out, {.axis = 2}), "instance_norm: axis 2 is out of range for rank 2");
    expect(instance_norm(in, out, {.gamma = two}), "instance_norm: gamma has 2 values, but axis 1 has extent 3");
    expect(instance_norm(in, out, {.beta = inside}), "instance_norm: beta and out overlap");
    expect(group_norm(in, out, {.groups = 0}), "group_norm: groups must be at least 1, but is 0");
    expect(group_norm(in, out, {.groups = 2}), "group_norm: groups must divide the 3 channels, but is 2");
    expect(group_norm(in, out, {.beta = two}), "group_norm: beta has 2 values, but axis 1 has extent 3");
    expect(batch_norm(in, out, {.axis = -3}), "batch_norm: axis -3 is out of range for rank 2");
    expect(batch_norm(in, out, {.mean = two}), "batch_norm: mean has 2 values, but axis 1 has extent 3");
    expect(batch_norm(in, out, {.mean = nan}), "batch_norm: mean[0] must be finite, but is NaN");
    expect(batch_norm(in, out, {.variance = signs}), "batch_norm: variance[2]" + not_negative + "negative");
    expect(batch_norm(in, out, {.variance = inside}), "batch_norm: variance and out overlap");
  }
}

}  // namespace qkern::test

#undef QKERN_TEST_CALL
