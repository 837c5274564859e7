#include "support/exact_fixed_point.hpp"
#include "support/random.hpp"

namespace qkern::test {
namespace {

bool stands_so(float value, Is relation, float threshold) {
  switch (relation) {
    case Is::Below: return value < threshold;
    case Is::AtMost: return value <= threshold;
    case Is::Equal: return value == threshold;
    case Is::AtLeast: return value >= threshold;
    default: return value > threshold;
  }
}

}  // namespace

TEST_SUITE("scalars") {
  TEST_CASE("a threshold as codes, at compile time") {
    constexpr auto scores = [](Is relation, float threshold) {
      return codes_where<DataType::QAsymmS8>(relation, threshold, {1.0f / 255, -128});
    };
    constexpr CodeRange confident = scores(Is::Above, 0.25f);
    constexpr CodeRange none{128, -129};
    CHECK(confident == CodeRange{-64, 127});
    CHECK(scores(Is::AtMost, 0.25f) == CodeRange{-128, -65});
    CHECK(scores(Is::AtLeast, 0) == CodeRange{-128, 127});
    CHECK(scores(Is::Above, 0) == CodeRange{-127, 127});
    CHECK(scores(Is::Equal, -0.0f) == CodeRange{-128, -128});
    CHECK(scores(Is::Below, 0) == none);
    CHECK(scores(Is::Above, 2) == none);
    CHECK(scores(Is::Equal, 0.25f) == none);
    CHECK(scores(Is::Below, std::nanf("")) == none);
    CHECK(codes_where<DataType::QAsymmS4>(Is::Below, 100, {}) == CodeRange{-8, 7});
  }

  TEST_CASE("a code is in the range exactly if its value passes the comparison") {
    for_trials(3000, [](Random& random) {
      const Spec spec = random.pick(specs);
      if (!spec.quantized()) return;
      const auto lowest = static_cast<Index>(spec.lowest);
      const auto highest = static_cast<Index>(spec.highest);
      const Affine affine{random.hard_scale(), static_cast<std::int32_t>(random.between(lowest, highest))};
      const float threshold = random.hard_real(spec, affine);
      const auto relation = static_cast<Is>(random.below(5));
      const Result<CodeRange> range = codes_where(spec.type, relation, threshold, affine);
      REQUIRE(range.ok());
      for (const Index around : {lowest, highest, range->lowest, range->highest, random.between(lowest, highest)}) {
        for (Index code = std::max(lowest, around - 8); code <= std::min(highest, around + 8); ++code) {
          const float value = exact_decode(spec.type, code_bits(spec, static_cast<double>(code)), affine);
          REQUIRE_EQ(range->contains(code), stands_so(value, relation, threshold));
        }
      }
    });
  }

  TEST_CASE("a ratio as a multiplier and a shift") {
    CHECK(*to_fixed_point(1) == FixedPoint{});
    CHECK(*to_fixed_point(0.75) == FixedPoint{3 << 29, 0});
    CHECK(*to_fixed_point(1 - 0x1p-33) == FixedPoint{1 << 30, 1});
    CHECK(*to_fixed_point(0.5 + 0x1p-32) == FixedPoint{(1 << 30) + 1, 0});
    CHECK(*to_fixed_point(0x1p-32) == FixedPoint{1 << 30, -31});
    for (const double tiny : {0x1p-33, 5e-324, 0.0, -0.0}) CHECK(*to_fixed_point(tiny) == FixedPoint{0, 0});
    for_trials(2000, [](Random& random) {
      const double ratio = double{random.hard_scale()} / double{random.hard_scale()};
      REQUIRE(*to_fixed_point(ratio) == exact_fixed_point(ratio));
    });
  }

  TEST_CASE("one value times a ratio") {
    static_assert(rescale(5, {1 << 30, -1}) == 2 && rescale(5, {1 << 30, -1}, Rescaling::FixedPointSingle) == 1);
    const auto saturated = [](std::int64_t x) { return std::clamp<std::int64_t>(x, -(1LL << 31), (1LL << 31) - 1); };
    for_trials(5000, [&](Random& random) {
      const std::int32_t value = static_cast<std::int32_t>(random.bits()) >> random.below(32);
      const FixedPoint ratio{static_cast<std::int32_t>(random.bits() >> 1 >> random.below(32)), random.below(140) - 70};
      REQUIRE_EQ(rescale(value, ratio), saturated(exact_double_rounding(value, ratio)));
      REQUIRE_EQ(rescale(value, ratio, Rescaling::FixedPointSingle), saturated(exact_single_rounding(value, ratio)));
    });
  }

  TEST_CASE("refusals") {
    const auto why = [](const auto& result) { return std::string(result.status().message()); };
    for (const double ratio : {-1.0, HUGE_VAL, std::nan("")}) {
      CHECK_EQ(why(to_fixed_point(ratio)), "to_fixed_point: ratio must be finite and at least 0");
    }
    CHECK_EQ(why(codes_where(DataType::Float16, Is::Above, 0, {})),
             "codes_where: type must hold integer codes, but is Float16");
    CHECK_EQ(why(codes_where(DataType::QAsymmU8, Is::Above, 0, {HUGE_VALF, 0})),
             "codes_where: scale must be finite, but is infinite");
    CHECK_EQ(why(codes_where(DataType::QAsymmU8, Is::Above, 0, {1, -1})),
             "codes_where: zero point -1 is outside the range of QAsymmU8");
  }
}

}  // namespace qkern::test
