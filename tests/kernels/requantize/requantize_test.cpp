#include "support/exact_fixed_point.hpp"
#include "support/random.hpp"

#if __has_include(<gemmlowp/fixedpoint/fixedpoint.h>)
#include <gemmlowp/fixedpoint/fixedpoint.h>
#define QKERN_HAS_GEMMLOWP
#endif

namespace qkern {

inline constexpr auto squared_codes = DataType{200};

/// Integer codes that are not evenly spaced.
template <>
struct Codec<squared_codes> : AffineCodec<std::uint8_t> {
  static constexpr const char* name = "Squared";
  static float decode(std::uint8_t code, Affine affine) { return static_cast<float>(code * code) * affine.scale; }
};

}  // namespace qkern

namespace qkern::test::fixed_point_test {
namespace {

using Integers = std::vector<std::int32_t>;
using Int32 = std::numeric_limits<std::int32_t>;

constexpr DataType int8 = DataType::QAsymmS8;
constexpr DataType uint8 = DataType::QAsymmU8;
constexpr DataType int32 = DataType::Signed32;
constexpr Rounding once{.rescaling = Rescaling::FixedPointSingle};
constexpr Rounding twice = rounding::tflite_reference;

std::int64_t code_at(const Tensor& tensor, std::size_t i) {
  return static_cast<std::int64_t>(tensor.bits(i)) -
         (tensor.bits(i) > tensor.spec().highest ? std::int64_t{1} << tensor.spec().bits : 0);
}

/// Of any size from 0 to `bits` bits and a sign, with the ends of that range often.
std::int32_t hard_integer(Random& random, int bits = 31) {
  const Index limit = Index{1} << (random.one_in(4) ? bits : random.below(bits + 1));
  return static_cast<std::int32_t>(
      random.pick(std::array{-limit, limit - 1, random.between(-limit, limit - 1), random.between(-limit, limit - 1)}));
}

FixedPoint hard_ratio(Random& random, bool extreme) {
  const auto normal = static_cast<std::int32_t>(random.between(1 << 30, Int32::max()));
  const std::int32_t multiplier = random.pick(std::array{1 << 30, 3 << 29, Int32::max(), normal, normal});
  if (!extreme) return {multiplier, 2 - random.below(random.one_in(4) ? 40 : 12)};
  return {multiplier >> (random.one_in(2) ? 0 : random.below(32)),
          random.one_in(4) ? hard_integer(random) : random.below(140) - 70};
}

/// What `out` must hold, given `scale(i, steps)`.
template <class Scale>
std::vector<Bits> expected_codes(const Tensor& in, const Tensor& out, CodeRange clamp, const Scale& scale) {
  std::vector<Bits> expected;
  for (std::size_t i = 0; i < in.size(); ++i) {
    const std::int64_t code = scale(i, code_at(in, i) - in.affine(i).zero_point) + out.affine(i).zero_point;
    const auto clamped = static_cast<double>(std::clamp(code, clamp.lowest, clamp.highest));
    expected.push_back(code_bits(out.spec(), std::clamp(clamped, out.spec().lowest, out.spec().highest)));
  }
  return expected;
}

std::int64_t exactly(std::int64_t steps, FixedPoint ratio, Rounding rule) {
  return rule.rescaling == Rescaling::FixedPointSingle ? exact_single_rounding(steps, ratio)
                                                       : exact_double_rounding(steps, ratio);
}

FixedPoint ratio_of_scales(const Tensor& in, const Tensor& out, std::size_t i) {
  return exact_fixed_point(double{in.affine(i).scale} / double{out.affine(i).scale});
}

/// Requires `kernel(in, out, context)` to turn these codes into those, at every place in a row with a tail.
template <class Kernel>
void require_codes(DataType from, Affine from_affine, const Integers& codes, DataType to, Affine to_affine,
                   const Integers& results, const Kernel& kernel) {
  const Shape shape = {std::max<std::size_t>(codes.size(), 67)};
  Tensor in(from, shape, {{from_affine.scale}, {from_affine.zero_point}});
  Tensor out(to, shape, {{to_affine.scale}, {to_affine.zero_point}});
  std::vector<Bits> expected;
  for (std::size_t i = 0; i < in.size(); ++i) {
    in.set_bits(i, code_bits(in.spec(), codes[i % codes.size()]));
    expected.push_back(code_bits(out.spec(), results[i % codes.size()]));
  }
  require_bits(out, expected, [&](const Context& context) { return kernel(in.view(), out.view(), context); });
}

template <class... Arguments>
auto requantizing(const Arguments&... arguments) {
  return [=](const AnyView& in, const AnyView& out, const Context& context) {
    return requantize(in, out, arguments..., context);
  };
}

}  // namespace

TEST_SUITE("requantize") {
  TEST_CASE("each rule at a ratio of 1/4") {
    const Integers codes = {1, 5, -6, -2, 10, -10};
    require_codes(int8, {0.25f}, codes, int8, {}, {0, 1, -2, -1, 3, -3}, requantizing(rounding::armnn));
    require_codes(int8, {0.25f}, codes, int8, {}, {0, 1, -2, 0, 2, -2}, requantizing());
    require_codes(int8, {0.25f}, codes, int8, {}, {1, 2, -2, -1, 3, -3}, requantizing(twice));
    require_codes(int8, {0.25f}, codes, int8, {}, {0, 1, -1, 0, 3, -2}, requantizing(once));
    const Requantize quarter{.ratio = FixedPoint{1 << 30, -1}};
    require_codes(int32, {}, codes, int8, {}, {1, 2, -2, -1, 3, -3}, requantizing(quarter));
    require_codes(int32, {}, codes, int8, {}, {0, 1, -1, 0, 3, -2}, requantizing(quarter, once));
  }

  TEST_CASE("nothing on the way overflows") {
    const Integers large = {2'000'000'000, -2'000'000'000};
    const Integers bias(67, 2'000'000'000);
    for (const Rounding rule : {once, twice}) {
      require_codes(int32, {0.75f}, large, int8, {}, {127, -128}, requantizing(rule));
      require_codes(int32, {0.75f}, large, int32, {}, {1'500'000'000, -1'500'000'000}, requantizing(rule));
      require_codes(int32, {1.5f}, {1'400'000'000}, int32, {}, {2'100'000'000}, requantizing(rule));
      require_codes(int32, {2}, {1'500'000'000}, int32, {1, -1'000'000'000}, {2'000'000'000}, requantizing(rule));
      require_codes(int32, {0x1p-26f}, large, int8, {}, {60, 0}, requantizing(Requantize{.bias = bias}, rule));
      require_codes(int8, {3e38f}, {1, 0, -1}, int8, {1e-45f}, {127, 0, -128}, requantizing(rule));
      require_codes(int32, {1e-45f}, large, int8, {3e38f, 5}, {5, 5}, requantizing(rule));
    }
  }

  TEST_CASE("from the scales, for any integer types, layouts and parameters") {
    for_trials(400, [](Random& random) {
      const Shape shape = random.shape(random.below(5), 2500);
      const double range = random.one_in(4) ? 0 : 1;
      const auto any_tensor = [&](DataType type) {
        return random.tensor(type, shape, random.any_parameters(type, shape, range));
      };
      Tensor in = any_tensor(random.integer_type());
      Tensor out = any_tensor(random.integer_type());
      random.fill_with_bits(in);
      const Rounding rule = random.one_in(2) ? once : twice;
      const auto scale = [&](std::size_t i, std::int64_t steps) {
        return exactly(steps, ratio_of_scales(in, out, i), rule);
      };
      require_bits(out, expected_codes(in, out, {}, scale),
                   [&](const Context& context) { return requantize(in.view(), out.view(), rule, context); });
    });
  }

  TEST_CASE("blocks that hold whole vectors, and blocks of slices, on either side") {
    for_trials(40, [](Random& random) {
      const Shape shape = random.pick(std::array{Shape{37, 96}, Shape{19, 800}, Shape{70, 5}, Shape{2, 35, 48}});
      const int axis = random.below(shape.rank());
      const auto any_tensor = [&](DataType type) {
        Parameters kind{{}, {}, random.one_in(4) ? random.below(shape.rank() + 1) - 1 : axis};
        if (kind.axis >= 0) kind.block_size = random.pick(std::array{0, 16, 16, 32, 48});
        return random.tensor(type, shape, random.with_any_scales(kind, type, shape, 1));
      };
      Tensor in = any_tensor(random.integer_type());
      Tensor out = any_tensor(random.integer_type());
      random.fill_with_bits(in);
      const auto scale = [&](std::size_t i, std::int64_t steps) {
        return exactly(steps, ratio_of_scales(in, out, i), twice);
      };
      require_bits(out, expected_codes(in, out, {}, scale),
                   [&](const Context& context) { return requantize(in.view(), out.view(), twice, context); });
    });
  }

  TEST_CASE("accumulators, with raw multipliers, a bias and a clamp") {
    for_trials(500, [](Random& random) {
      const Shape shape = random.shape(1 + random.below(4), 4000);
      const int axis = random.below(shape.rank());
      const bool extreme = random.one_in(3);
      const int bits = extreme ? 31 : random.pick(std::array{8, 16, 26, 29});
      Tensor in = random.tensor(int32, shape, {{1.0f}, {hard_integer(random, bits)}});
      Tensor out = random.one_in(2) ? random.tensor(random.integer_type(), shape)
                                    : random.tensor(int32, shape, {{1.0f}, {hard_integer(random, bits)}});
      for (std::size_t i = 0; i < in.size(); ++i) in.set_bits(i, static_cast<Bits>(hard_integer(random, bits)));
      Integers multipliers;
      Integers shifts;
      Integers bias;
      for (Index i = 0; i < shape[axis]; ++i) {
        const FixedPoint ratio = hard_ratio(random, extreme);
        multipliers.push_back(ratio.multiplier);
        shifts.push_back(ratio.shift);
        bias.push_back(hard_integer(random, bits));
      }
      Requantize how{.axis = axis - random.below(2) * shape.rank(), .multipliers = multipliers, .shifts = shifts};
      if (random.one_in(3)) how = {.ratio = hard_ratio(random, extreme), .axis = axis};
      if (random.one_in(2)) how.bias = bias;
      if (random.one_in(3)) how.clamp = {random.between(-200, 0), random.between(0, 200)};
      const Rounding rule = random.one_in(2) ? once : twice;
      const auto scale = [&](std::size_t i, std::int64_t steps) {
        const std::size_t channel = in.coordinate(i, axis);
        return exactly(steps + (how.bias.empty() ? 0 : bias[channel]),
                       how.ratio.value_or(FixedPoint{multipliers[channel], shifts[channel]}), rule);
      };
      require_bits(out, expected_codes(in, out, how.clamp, scale),
                   [&](const Context& context) { return requantize(in.view(), out.view(), how, rule, context); });
    });
  }

  TEST_CASE("either side of where the loops stop, for every shift") {
    for (int shift = -34; shift <= 32; ++shift) {
      const std::int32_t edge = (1 << 30) >> std::clamp(shift, 0, 30);
      for (const std::int32_t code : {edge - 2, edge - 1, edge, 1 - edge, -edge, -edge - 1, edge + (edge - 1)}) {
        const FixedPoint ratio{Int32::max(), shift};
        for (const Rounding rule : {once, twice}) {
          const auto result =
              std::clamp<std::int64_t>(exactly(code, ratio, rule) + (1 << 30) - 1, Int32::min(), Int32::max());
          require_codes(int32, {}, {code}, int32, {1, (1 << 30) - 1}, {static_cast<std::int32_t>(result)},
                        requantizing(Requantize{.ratio = ratio}, rule));
        }
      }
    }
  }

  TEST_CASE("XNNPACK's preset picks its rule by the types and the ratio") {
    for_trials(150, [](Random& random) {
      const std::array types = {int8, int8, uint8, uint8, DataType::QSymmS16};
      const auto scale = [&] {
        return std::exp2(random.one_in(2) ? random.uniform(-5, 5) : static_cast<float>(random.between(-5, 5)));
      };
      Tensor in(random.pick(types), {256}, {{scale()}, {random.below(128)}});
      Tensor out(random.pick(types), {256}, {{scale()}, {random.below(128)}});
      for (Bits bits = 0; bits < 256; ++bits) in.set_bits(bits, bits);
      const double ratio = to_f32(double{in.affine(0).scale} / double{out.affine(0).scale});
      const bool both_8_bit = in.spec().bytes == 1 && out.spec().bytes == 1;
      const auto as_litert = [&](std::size_t i, std::int64_t steps) -> std::int64_t {
        if (!both_8_bit) return exact_double_rounding(steps, ratio_of_scales(in, out, i));
        if (in.spec().type == out.spec().type && 0x1p-8 <= ratio && ratio <= 0x1p7) {
          return (steps * std::llrint(256 * ratio) + 128) >> 8;
        }
        return std::llround(std::floor(before_second_rounding(steps, ratio_of_scales(in, out, i)) + 0.5));
      };
      require_bits(out, expected_codes(in, out, {}, as_litert), [&](const Context& context) {
        return requantize(in.view(), out.view(), rounding::xnnpack, context);
      });
    });
  }

  TEST_CASE("below XNNPACK's range of ratios, its preset sends a tie up") {
    // The first rounding makes -128 * 0.0039 exactly -1/2.
    require_codes(uint8, {0.0039f, 128}, {0}, uint8, {1.0f, 100}, {100}, requantizing(rounding::xnnpack));
    require_codes(uint8, {0.0039f, 128}, {0}, uint8, {1.0f, 100}, {99}, requantizing(twice));
  }

  TEST_CASE("an 8-bit float goes through f32 under any rule") {
    // 1.5 and -10 in e4m3fn, which are 0.375 and -2.5 with their scale.
    require_codes(DataType::Float8E4M3FN, {0.25f}, {0x3c, 0xd2}, int8, {}, {0, -3}, requantizing(twice));
  }

  TEST_CASE("so does a codec with a meaning of its own") {
    const std::vector<std::uint8_t> roots = {3, 10};
    std::vector<std::int8_t> codes(2);
    CHECK(requantize(view<squared_codes>(roots, {2}, {1.0f}), view<int8>(codes, {2}, {1.0f}), twice).ok());
    CHECK_EQ(codes, std::vector<std::int8_t>{9, 100});
  }

  TEST_CASE("in place, and empty") {
    for (const Context& context : contexts()) {
      std::vector<std::int8_t> codes(1000, 5);
      const auto in = view<int8>(codes, {1000}, {.scale = 0.25f});
      CHECK(requantize(in, view<int8>(codes, {1000}, {1.0f}), twice, context).ok());
      CHECK_EQ(codes, std::vector<std::int8_t>(1000, 2));
      const auto empty = view<int8>(codes, {0, 3}, {1.0f});
      CHECK(requantize(empty, empty, Requantize{}, context).ok());
    }
  }

  TEST_CASE("refusals") {
    Integers sums(6, 1);
    Integers codes(6, 7);
    std::vector<float> reals(6);
    const Integers three = {1, 2, 3};
    const Integers negative = {1, -2, 3};
    const auto in = view<int32>(sums, {2, 3});
    const auto out = view<int32>(codes, {2, 3});
    const AnyView floats = view<DataType::Float32>(reals, {2, 3});
    const auto expect = [&](const Status& status, const std::string& why) {
      CHECK_EQ(status.code(), StatusCode::InvalidArgument);
      CHECK_EQ(std::string(status.message()), "requantize: " + why);
      CHECK_EQ(codes, Integers(6, 7));
    };
    const auto with = [&](const Requantize& how) { return requantize(in, out, how); };
    expect(requantize(in, view<int32>(codes, {6}), twice), "out: shape must be [2, 3], but is [6]");
    expect(requantize(floats, out, Requantize{}), "in must hold integer codes, but is Float32");
    expect(requantize(in, floats, Requantize{}), "out must hold integer codes, but is Float32");
    for (const Rounding rule : {rounding::onnx, rounding::xnnpack}) {
      expect(requantize(in, out, Requantize{}, rule),
             "rule: a Requantize needs rescaling to be FixedPointDouble or FixedPointSingle");
    }
    expect(with({.clamp = {3, 2}}), "clamp: 3 to 2 holds no code of Signed32");
    expect(with({.clamp = {1LL << 31, 1LL << 32}}), "clamp: 2147483648 to 4294967296 holds no code of Signed32");
    expect(with({.ratio = FixedPoint{}, .multipliers = three, .shifts = three}),
           "give a ratio or multipliers, but not both");
    expect(with({.ratio = FixedPoint{-1, 0}}), "ratio: multiplier must be at least 0, but is -1");
    expect(with({.multipliers = three}), "there are 3 multipliers, but 0 shifts");
    expect(with({.multipliers = negative, .shifts = three}), "multipliers[1] must be at least 0, but is -2");
    expect(with({.axis = 0, .multipliers = three, .shifts = three}), "multipliers has 3 values, but axis 0 needs 2");
    expect(with({.axis = 0, .bias = three}), "bias has 3 values, but axis 0 needs 2");
    expect(with({.axis = 2, .bias = three}), "axis 2 is out of range for rank 2");
    expect(with({.bias = std::span(codes).first(3)}), "bias and out overlap");
    expect(with({.multipliers = three, .shifts = std::span(codes).last(3)}), "shifts and out overlap");
  }

#if defined(QKERN_HAS_GEMMLOWP)
  TEST_CASE("double rounding equals gemmlowp's, wherever that does not overflow") {
    for_trials(300, [](Random& random) {
      const FixedPoint ratio{hard_ratio(random, false).multiplier, random.below(40) - 31};
      const int left = std::max(ratio.shift, 0);
      const int bits = random.one_in(2) ? 31 - left : 28 - left;
      Integers sums;
      Integers results;
      for (int i = 0; i < 100; ++i) {
        sums.push_back(hard_integer(random, bits));
        const std::int32_t high =
            gemmlowp::SaturatingRoundingDoublingHighMul(sums.back() * (1 << left), ratio.multiplier);
        results.push_back(gemmlowp::RoundingDivideByPOT(high, left - ratio.shift));
        REQUIRE_EQ(rescale(sums.back(), ratio), results.back());
      }
      require_codes(int32, {}, sums, int32, {}, results, requantizing(Requantize{.ratio = ratio}));
    });
  }
#else
  TEST_CASE("gemmlowp may be absent, but not in CI") {
    const char* ci = std::getenv("CI");
    CHECK_MESSAGE((ci == nullptr || std::string(ci) != "true"), "install libgemmlowp-dev");
  }
#endif
}

}  // namespace qkern::test::fixed_point_test
