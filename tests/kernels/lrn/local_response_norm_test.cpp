#include "support/eigen_oracle.hpp"
#include "support/groups.hpp"
#include "support/random.hpp"

namespace qkern::test {
namespace {

using Lrn = LocalResponseNorm;

/// A preset's call beside what its runtime documents.
struct LrnCase {
  Lrn norm;
  std::vector<int> axes;
  Index before;
  Index after;
  double coefficient;
};

LrnCase random_lrn(Random& random, int rank) {
  const Index n = random.one_in(10) ? 40 : random.between(1, 7);
  const Index odd = n | 1;
  const float alpha = random.one_in(20) ? 0 : std::exp2(random.uniform(-14, 4));
  const float beta = random.pick(std::array{0.75f, 0.75f, 0.5f, 1.0f, random.uniform(0, 3), random.uniform(-1, 9)});
  const float bias = random.pick(std::array{1.0f, 2.0f, 1e-6f, random.uniform(0, 1e4), 0.0f});
  const bool channels_last = random.one_in(2);
  const int axis = channels_last ? -1 : 1;
  const std::vector<int> channels = {channels_last ? rank - 1 : 1};
  const int width = channels_last ? rank - 2 : rank - 1;

  const auto region = static_cast<Lrn::Region>(rank == 4 ? random.below(3) : 0);
  std::vector<int> axes = channels;
  if (region == Lrn::Region::InMap1D) axes = {width};
  if (region == Lrn::Region::InMap2D) axes = {width, width - 1};

  const double a = alpha;
  const auto size = static_cast<double>(n);
  switch (random.below(5)) {
    case 0: return {Lrn::onnx(n, alpha, beta, bias, axis), channels, (n - 1) / 2, n / 2, a / size};
    case 1: return {Lrn::pytorch(n, alpha, beta, bias, axis), channels, n / 2, (n - 1) / 2, a / size};
    case 2: return {Lrn::armnn(n, alpha, beta, bias, axis, region), axes, n / 2, n / 2, a};
    case 3: return {Lrn::tensorflow(static_cast<int>(n / 2), alpha, beta, bias), {rank - 1}, n / 2, n / 2, a};
    default:
      return {Lrn::compute_library(odd, alpha, beta, bias, axis, region), axes, odd / 2, odd / 2,
              a / std::pow(odd, axes.size())};
  }
}

/// The bound in docs/types.md.
void require_accurate_lrn(const Tensor& in, Tensor& out, const LrnCase& lrn) {
  eigen::Values expected = in.reals();
  eigen::Values sums = expected;
  for (double& value : sums) value *= value;
  for (const int axis : lrn.axes) sums = eigen::window_sum(sums, in.shape(), axis, lrn.before, lrn.after);

  const double beta = lrn.norm.beta;
  const double taps = std::pow(lrn.before + 1 + lrn.after, lrn.axes.size());
  eigen::Values tolerance(in.size());
  for (std::size_t i = 0; i < in.size(); ++i) {
    expected[i] /= std::pow(double{lrn.norm.bias} + lrn.coefficient * sums[i], beta);
    tolerance[i] = (8 + std::abs(beta) * (taps + 6)) * 0x1p-24 * std::abs(expected[i]) + 1e-37;
  }
  INFO("from ", in.describe(), " size ", lrn.norm.size, " beta ", beta, " first axis ", lrn.axes[0]);
  require_close(out, expected, tolerance,
                [&](const Context& c) { return local_response_norm(in.view(), out.view(), lrn.norm, c); });
}

}  // namespace

TEST_SUITE("local_response_norm") {
  TEST_CASE("every preset, region and layout, on any types") {
    for_trials(400, [](Random& random) {
      const Shape shape = random.shape(random.one_in(4) ? 2 + random.below(4) : 4, 3000);
      const DataType from = random.one_in(2) ? DataType::Float32 : random.type();
      const DataType to =
          random.one_in(4) ? specs.at(static_cast<std::size_t>(random.below(9))).type : DataType::Float32;
      const double size = from == DataType::Float32 ? std::pow(10.0, random.uniform(-12, 12)) : 4;
      Tensor in = random.tensor(from, shape, random.parameters(from, shape, 8));
      Tensor out = random.tensor(to, shape, random.parameters(to, shape, 8));
      random.fill_with_reals(in, -size, size);
      require_accurate_lrn(in, out, random_lrn(random, shape.rank()));
    });
  }

  TEST_CASE("long lines, and windows that reach far") {
    struct Reach {
      Shape shape;
      Index radius;
      std::vector<int> axes;
    };
    Random random(1);
    for (const Reach& reach : {Reach{{2, 1700}, 3, {1}}, Reach{{2, 9, 380}, 2, {1}}, Reach{{2, 6, 833}, 2, {1}},
                               Reach{{1, 70, 13}, 66, {1}}, Reach{{1, 3, 4, 800}, 1, {2, 1}}}) {
      for (const DataType type : {DataType::Float32, DataType::Float16}) {
        Tensor in(type, reach.shape);
        Tensor out(type, reach.shape);
        random.fill_with_reals(in, -4, 4);
        const Index size = 2 * reach.radius + 1;
        const Lrn norm = reach.axes.size() == 1 ? Lrn::armnn(size, 0.5f, 0.75f, 1)
                                                : Lrn::armnn(size, 0.5f, 0.75f, 1, -1, Lrn::Region::InMap2D);
        require_accurate_lrn(in, out, {norm, reach.axes, reach.radius, reach.radius, 0.5});
      }
    }
  }

  TEST_CASE("an input that is stored in another order than the output") {
    for_trials(40, [](Random& random) {
      const Shape shape = random.pick(std::array{Shape{2, 9, 21, 19}, Shape{1, 6, 30, 29}, Shape{1, 1700, 2, 2}});
      const auto make = [&] {
        return Tensor(random.one_in(3) ? DataType::Float16 : DataType::Float32, shape, {},
                      random.one_in(2) ? Dims{} : strides_in_order(shape, random.order(4)));
      };
      Tensor in = make();
      Tensor out = make();
      random.fill_with_reals(in, -4, 4);
      const Index radius = random.one_in(6) ? 66 : random.between(1, 3);
      const auto region = random.one_in(5) && radius < 66 ? Lrn::Region::InMap2D : Lrn::Region::CrossMap;
      const std::vector<int> axes = region == Lrn::Region::InMap2D ? std::vector{3, 2} : std::vector{1};
      require_accurate_lrn(in, out, {Lrn::armnn(2 * radius + 1, 0.5f, 0.75f, 1, 1, region), axes, radius, radius, 0.5});
    });
  }

  TEST_CASE("NaN and infinity reach their own windows alone") {
    Random random(1);
    for (const float beta : {0.75f, 0.6f, 0.5f, 1.0f}) {
      for (const int channels : {4, 61, 800}) {
        Tensor in(DataType::Float32, {11, channels});
        Tensor out(DataType::Float32, {11, channels});
        random.fill_with_reals(in, -1, 1);
        in.set_bits(static_cast<std::size_t>(channels) - 1, 0x7fc00000);
        in.set_bits(static_cast<std::size_t>(channels) * 9, 0xff800000);
        require_accurate_lrn(in, out, {Lrn::armnn(3, 0.5f, beta, 1), {1}, 1, 1, 0.5});
      }
    }
  }

  TEST_CASE("a denominator far below the range of f32") {
    const std::array x = {0x1p-140f, 0x1p-126f};
    std::array<float, 2> y{};
    on_every_target(
        [&](const Context& c) {
          return local_response_norm(view<DataType::Float32>(x, {1, 2}), view<DataType::Float32>(y, {1, 2}),
                                     Lrn::onnx(1, 1, 8, 0x1p-32f), c);
        },
        [&] { CHECK((y == std::array{0x1p116f, HUGE_VALF})); });  // x * 2^256
  }

  TEST_CASE("the first of channels 1, 2, 3 is each runtime's") {
    const std::array x = {1.0f, 2.0f, 3.0f};
    const auto check_first = [&](const Lrn& norm, double expected) {
      std::array<float, 3> y{};
      on_every_target(
          [&](const Context& c) {
            return local_response_norm(view<DataType::Float32>(x, {1, 3}), view<DataType::Float32>(y, {1, 3}), norm, c);
          },
          [&] { CHECK_LT(std::abs(y[0] - expected), 1e-6); });
    };
    check_first(Lrn::onnx(3, 1, 1, 1), 0.375);
    check_first(Lrn::pytorch(3, 1, 1, 1), 0.375);
    check_first(Lrn::armnn(3, 1, 1, 1), 1.0 / 6);
    check_first(Lrn::armnn(2, 1, 1, 1), 1.0 / 6);
    check_first(Lrn::tensorflow(1, 1, 1, 1), 1.0 / 6);
  }
}

}  // namespace qkern::test
