#include "support/groups.hpp"

namespace qkern::test {
namespace {

/// The bound in docs/types.md.
void require_accurate_softmax(GroupedOperands& o, float beta) {
  const Groups groups = groups_along(o.in, o.axis);
  const std::vector<double> exponents = map_groups(o.in, groups, [&](std::vector<double> x) {
    const double largest = *std::max_element(x.begin(), x.end());
    for (double& value : x) value = beta * (value - largest);
    return x;
  });
  std::vector<double> y(exponents.size());
  std::vector<double> tolerance(y.size(), 1e-37);
  for (const std::vector<std::size_t>& group : groups) {
    double sum = 0;
    for (const std::size_t i : group) sum += std::exp(exponents[i]);
    for (const std::size_t i : group) {
      y[i] = std::exp(exponents[i]) / sum;
      if (y[i] > 0) tolerance[i] += (4e-6 + 2e-7 * (std::log(group.size()) - exponents[i])) * y[i];
    }
  }
  INFO("beta ", beta);
  require_close(o.out, y, tolerance,
                [&](const Context& c) { return softmax(o.in.view(), o.out.view(), {o.spelled_axis, beta}, c); });
}

auto softmax_with(Softmax how) {
  return [how](const AnyConstView& in, const AnyView& out, const Context& c) { return softmax(in, out, how, c); };
}

}  // namespace

TEST_SUITE("softmax") {
  TEST_CASE("any types, layout, axis and magnitude") {
    for_grouped_trials(300, 1, [](Random& random, GroupedOperands& o) {
      const float any = std::exp2(random.uniform(-130, 120));
      require_accurate_softmax(o, random.pick(std::array{1.0f, 1.0f, random.uniform(0.1, 10), any}));
    });
  }

  TEST_CASE("every exponent down to underflow") {
    const Shape shape{2, 10000};
    GroupedOperands o{Tensor(DataType::Float32, shape), Tensor(DataType::Float32, shape), 0, 0};
    for (std::size_t i = 0; i < o.in.size(); ++i) {
      o.in.set_bits(i, o.in.encoded(i, i < 10000 ? -0.011f * static_cast<float>(i) : 0.0f));
    }
    require_accurate_softmax(o, 1);
  }

  TEST_CASE("every short length, with NaN of either sign in one group") {
    Random random(1);
    for (Index n = 1; n <= 70; ++n) {
      GroupedOperands o{Tensor(DataType::Float32, {17, n}), Tensor(DataType::Float32, {17, n}), 1, 1};
      random.fill_with_reals(o.in, -9, -1);
      o.in.set_bits(static_cast<std::size_t>(3 * n), n % 2 == 0 ? 0x7fc00123 : 0xffc00123);
      require_accurate_softmax(o, 1);
    }
  }

  TEST_CASE("every short length of a middle axis") {
    Random random(1);
    for (Index n = 1; n <= 70; ++n) {
      GroupedOperands o{Tensor(DataType::Float32, {9, n, 3}), Tensor(DataType::Float32, {9, n, 3}), 1, 1};
      random.fill_with_reals(o.in, -9, -1);
      require_accurate_softmax(o, 1);
    }
  }

  TEST_CASE("a mask of -infinity gives exactly 0, and NaN or +infinity spoils its own group alone") {
    constexpr float inf = std::numeric_limits<float>::infinity();
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    require_values({5, 2}, {-inf, 1e4f, nan, 1, 7, 7, inf, 0, -inf, -inf},
                   {0, 1, nan, nan, 0.5, 0.5, nan, nan, nan, nan}, softmax_with({}));
    require_values({2, 5}, {-inf, nan, 7, inf, -inf, 1e4f, 1, 7, 0, -inf},
                   {0, nan, 0.5, nan, nan, 1, nan, 0.5, nan, nan}, softmax_with({.axis = 0}));
  }

  TEST_CASE("a difference beyond f32 counts when beta is tiny") {
    require_values({2}, {0x1p127f, -0x1p127f}, {0.7310585786, 0.2689414214}, softmax_with({.beta = 0x1p-128f}));
  }

  TEST_CASE("in place and packed codes give the same bytes") {
    for (const Shape& shape : {Shape{3, 6, 5}, Shape{5, 901}, Shape{2, 3100}}) {
      for (const int axis : {0, 1}) require_same_by_any_route(shape, softmax_with({axis, 4}));
    }
    require_same_by_any_route({20, 200}, softmax_with({0, 4}));
  }

  TEST_CASE("scalars and empty tensors") {
    require_values({}, {-3}, {1}, softmax_with({}));
    for (const int axis : {0, 1}) require_values({2, 0}, {}, {}, softmax_with({.axis = axis}));
  }

  TEST_CASE_FIXTURE(NormRefusals, "refusals") {
    expect(softmax(in, out, {.axis = 2}), "softmax: axis 2 is out of range for rank 2");
    expect(softmax(in, out, {.beta = 0}), "softmax: beta must be finite and positive, but is zero");
    expect(softmax(in, view<DataType::Float32>(y, {6})), "softmax: out: shape must be [2, 3], but is [6]");
    expect(softmax(in, view<DataType::Float32>(std::span(x).subspan(1), {2, 3})),
           "softmax: in and out overlap, but differ in address, element size or strides");
  }
}

}  // namespace qkern::test
