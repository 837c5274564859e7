#include "support/random.hpp"

namespace qkern {

inline constexpr auto ternary_codes = DataType{201};

template <>
struct Codec<ternary_codes> : AffineCodec<std::int8_t, -1, 1> {
  static constexpr const char* name = "Ternary";
};

}  // namespace qkern

namespace qkern::test::choice_test {
namespace {

constexpr DataType real32 = DataType::Float32;
constexpr DataType int8 = DataType::QAsymmS8;
constexpr DataType uint8 = DataType::QAsymmU8;
constexpr float largest = std::numeric_limits<float>::max();
constexpr std::array calibrations = {calibration::onnx,  calibration::onnx_static,     calibration::tflite,
                                     calibration::armnn, calibration::pytorch_dynamic, calibration::pytorch_observer};

Calibration any_calibration(Random& random) {
  Calibration rule = random.pick(calibrations);
  if (random.one_in(3)) rule = rule.symmetric();
  if (random.one_in(4)) rule = rule.reduce_range();
  return random.one_in(3) ? rule.narrow() : rule;
}

void check_choice(float min, float max, DataType type, Calibration rule, Affine expected) {
  INFO("range ", min, " to ", max, ", ", std::string(name(type)));
  const Result<Affine> chosen = choose_quantization(min, max, type, rule);
  REQUIRE(chosen.ok());
  CHECK_EQ(std::bit_cast<Bits>(chosen->scale), std::bit_cast<Bits>(expected.scale));
  CHECK_EQ(chosen->zero_point, expected.zero_point);
}

/// The parameters of each group of `in`, from a range found one element at a time.
Parameters expected_parameters(const Tensor& in, DataType type, int axis, Index block_size, Calibration rule) {
  Parameters result{{}, {}, axis, block_size};
  const Shape grid = result.grid(in.shape());
  const auto count = static_cast<std::size_t>(TensorInfo{.shape = grid}.element_count());
  std::vector<float> mins(count);
  std::vector<float> maxes(count);
  for (std::size_t i = 0; i < in.size(); ++i) {
    std::size_t group = 0;
    for (int k = 0; k < grid.rank(); ++k) {
      const auto extent = static_cast<std::size_t>(grid[k]);
      const auto shared = static_cast<std::size_t>(k == axis && block_size > 0 ? block_size : 1);
      group = group * extent + in.coordinate(i, k) / shared % extent;
    }
    mins[group] = std::min(mins[group], in.real(i));
    maxes[group] = std::max(maxes[group], in.real(i));
  }
  for (std::size_t group = 0; group < count; ++group) {
    const Affine chosen = *choose_quantization(mins[group], maxes[group], type, rule);
    result.scales.push_back(chosen.scale);
    result.zero_points.push_back(chosen.zero_point);
  }
  return result;
}

/// One random problem, and arrays for its answer.
struct Problem {
  explicit Problem(Random& random, DataType from)
      : in(make_input(random, from)),
        type(random.integer_type()),
        rule(any_calibration(random)),
        axis(random.below(in.shape().rank() + 1) - 1),
        block_size(axis >= 0 && random.one_in(2) ? random.pick(std::array<Index, 6>{1, 2, 3, 32, 100, 5000}) : 0),
        expected(expected_parameters(in, type, axis, block_size, rule)),
        scales(expected.scales.size()),
        zero_points(rule.is_symmetric && random.one_in(2) ? 0 : scales.size()),
        along{axis - random.below(2) * in.shape().rank(), block_size, scales, zero_points} {
    if (axis >= 0 && zero_points.empty()) {  // Even a tiny range then shares the zero point of any other.
      std::ranges::fill(expected.zero_points, choose_quantization(-1, 1, type, rule)->zero_point);
    }
  }

  static Tensor make_input(Random& random, DataType from) {
    const Shape shape = random.shape(random.below(5), 4000);
    const double size = from == real32 ? random.pick(std::array{1.0, 1.0, 1e-5, 1e-41, 1e38}) : 1.0;
    Tensor result = random.tensor(from, shape, random.parameters(from, shape, 2));
    random.fill_with_reals(result, random.one_in(4) ? 0 : -size, random.one_in(4) ? -0.0 : size);
    return result;
  }

  /// Also forgets the answer, so that the next target has to give its own.
  Status require_parameters(const Result<Quantization>& chosen) {
    if (!chosen.ok()) return chosen.status();
    Parameters got{{chosen->scale}, {chosen->zero_point}};
    if (chosen->has_axis) got.scales.assign(chosen->scales.begin(), chosen->scales.end());
    got.zero_points.assign(chosen->zero_points.begin(), chosen->zero_points.end());
    got.zero_points.resize(got.scales.size(), chosen->zero_point);
    REQUIRE_EQ(got.scales, expected.scales);
    REQUIRE_EQ(got.zero_points, expected.zero_points);
    REQUIRE_EQ(chosen->has_axis, axis >= 0);
    REQUIRE_EQ(chosen->axis, axis >= 0 ? along.axis : 0);
    REQUIRE_EQ(chosen->block_size, block_size);
    std::ranges::fill(scales, -1.0f);
    std::ranges::fill(zero_points, -1000);
    return {};
  }

  Tensor in;
  DataType type;
  Calibration rule;
  int axis;
  Index block_size;
  Parameters expected;
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  AlongAxis along;
};

}  // namespace

TEST_SUITE("choose_quantization") {
  TEST_CASE("each runtime's zero point for -1 to 1") {
    check_choice(-1, 1, uint8, calibration::onnx, {2.0f / 255, 127});
    check_choice(-1, 1, uint8, calibration::onnx_static, {2.0f / 255, 128});
    check_choice(-1, 1, uint8, calibration::armnn, {2.0f / 255, 128});
    check_choice(-1, 1, int8, calibration::armnn, {2.0f / 255, 0});
    check_choice(-1, 1, uint8, calibration::tflite, {2.0f / 255, 127});
    check_choice(-1, 1, int8, calibration::tflite, {2.0f / 255, -1});
    check_choice(-1, 1, uint8, calibration::pytorch_dynamic, {2.0f / 255, 128});
    check_choice(-1, 1, uint8, calibration::pytorch_observer, {2.0f / 255, 127});
    check_choice(-1, 1, int8, calibration::pytorch_observer, {2.0f / 255, -1});
  }

  TEST_CASE("each runtime's answer to a range that is zero or tiny") {
    check_choice(0, 0, uint8, calibration::onnx, {1, 0});
    check_choice(-0.0f, 1e-45f, int8, calibration::onnx, {1, 0});
    check_choice(0, 0, int8, calibration::tflite, {0x1p-126f / 255, -128});
    check_choice(0, 0, DataType::QSymmS16, calibration::tflite.symmetric(), {0x1p-126f / 32767, 0});
    check_choice(0, 0, int8, calibration::tflite.symmetric(), {1, 0});
    check_choice(0, 0, DataType::Signed32, calibration::tflite, {1, 0});
    check_choice(-1e-37f, 1e-37f, uint8, calibration::onnx_static.symmetric(), {1, 0});
    check_choice(0, 0, uint8, calibration::onnx.narrow(), {1, 1});
    check_choice(0, 0, uint8, calibration::onnx.symmetric(), {1, 128});
    check_choice(0, 0, int8, calibration::armnn, {1.0f / 255, -128});
    check_choice(0, 0, uint8, calibration::pytorch_dynamic, {0.1f, 0});
    check_choice(0, 0, int8, calibration::pytorch_dynamic, {0.1f, 127});
    check_choice(0, 0, int8, calibration::pytorch_observer, {0x1p-23f, -128});
    check_choice(-0.0009787246f, 0.0018910127f, uint8, calibration::pytorch_dynamic, {6.1e-5f, 87});
    check_choice(-9.825262e-07f, 1.7572659e-06f, uint8, calibration::pytorch_observer, {0x1p-23f, 8});
  }

  TEST_CASE("symmetric, narrow, one-sided and huge ranges") {
    check_choice(-3, 1, int8, calibration::armnn.symmetric(), {3.0f / 127, 0});
    check_choice(-1, 3, DataType::QSymmS16, calibration::armnn.symmetric(), {3.0f / 32767, 0});
    check_choice(-3, 1, int8, calibration::pytorch_observer.symmetric(), {3.0f / 127.5f, 0});
    check_choice(-3, 1, uint8, calibration::pytorch_observer.symmetric(), {3.0f / 127.5f, 128});
    check_choice(-3, 1, int8, calibration::pytorch_observer.symmetric().narrow(), {3.0f / 127, 0});
    check_choice(-7, 1, DataType::QAsymmS4, calibration::onnx.symmetric(), {1, 0});
    check_choice(2, 254, int8, calibration::tflite.narrow(), {1, -127});
    check_choice(-6, -5, DataType::QAsymmU2, calibration::onnx, {2, 3});
    check_choice(-0x1p127f, 0x1p127f, uint8, calibration::onnx, {0x1p127f / 127.5f, 127});
    check_choice(-largest, largest, DataType::QAsymmS2, calibration::onnx.narrow(), {largest, 0});
  }

  TEST_CASE("reduced and balanced codes") {
    check_choice(-1, 3, uint8, calibration::pytorch_observer.reduce_range(), {4.0f / 127, 32});
    check_choice(-1, 3, int8, calibration::pytorch_dynamic.reduce_range(), {4.0f / 127, -32});
    check_choice(-1, 3, int8, calibration::onnx_static.reduce_range(), {4.0f / 128, -32});
    check_choice(-1, 3, uint8, calibration::onnx_static.reduce_range().symmetric(), {3.0f / 63.5f, 64});
    check_choice(-1, 3, int8, calibration::onnx_static.symmetric(), {3.0f / 127, 0});
    check_choice(-1, 3, DataType::QAsymmS4, calibration::onnx_static.symmetric(), {3.0f / 7.5f, 0});
    check_choice(0, 3, DataType::QAsymmU2, calibration::onnx.reduce_range(), {1, 0});
  }

  TEST_CASE("any finite range gets valid parameters that cover it") {
    for_trials(20000, [](Random& random) {
      const Spec& spec = spec_of(random.integer_type());
      const Calibration rule = any_calibration(random);
      const auto end = [&] {
        return random.one_in(3) ? std::bit_cast<float>(random.bits() % 0x7f800000) : random.hard_scale();
      };
      const float min = random.one_in(8) ? 0 : -end();
      const float max = random.one_in(8) ? 0 : end();
      const Result<Affine> chosen = choose_quantization(min, max, spec.type, rule);
      REQUIRE(chosen.ok());
      const double scale = chosen->scale;
      const double lowest = spec.lowest + (rule.is_narrow ? 1 : 0);
      REQUIRE((std::isfinite(scale) && scale > 0));
      REQUIRE((lowest <= chosen->zero_point && chosen->zero_point <= spec.highest));
      if (!std::isnormal(chosen->scale)) return;  // Such a scale has too few bits to be near the true one.
      // Half a step for the zero point, and four roundings to f32.
      const double slack = 0.5 + (spec.highest - lowest) * 0x1p-22;
      REQUIRE_GE(min / scale + chosen->zero_point, lowest - slack);
      REQUIRE_LE(max / scale + chosen->zero_point, spec.highest + slack);
    });
  }

  TEST_CASE("per tensor, axis and block, from any type and layout") {
    for_trials(400, [](Random& random) {
      Problem p(random, random.one_in(2) ? real32 : random.type());
      for (const Context& context : contexts()) {
        INFO("target ", std::string(name(context.target)), ", ", p.in.describe());
        const auto chosen = p.axis < 0 ? choose_quantization(p.in.view(), p.type, p.rule, context)
                                       : choose_quantization(p.in.view(), p.type, p.along, p.rule, context);
        REQUIRE(p.require_parameters(chosen).ok());
      }
    });
  }

  TEST_CASE("each of many short blocks gets what its range would get alone") {
    for_trials(100, [](Random& random) {
      Calibration rule =
          random.pick(std::array{calibration::onnx, calibration::onnx_static, calibration::tflite, calibration::armnn,
                                 calibration::pytorch_dynamic, calibration::pytorch_observer});
      rule.is_symmetric = random.one_in(2);
      rule.is_narrow = random.one_in(3);
      rule.is_reduced = random.one_in(5);
      const DataType type = random.pick(std::array{uint8, int8, DataType::QAsymmS4, DataType::QAsymmU16});
      const Index size = random.pick(std::array{2, 3, 16, 32, 64, 65});
      const Index blocks = random.between(100, 900);
      std::vector<float> x;
      std::vector<Affine> expected;
      for (Index b = 0; b < blocks; ++b) {
        const float unit = random.one_in(60) ? random.pick(std::array{0.0f, 1e-42f, 1e-30f, 1e-5f, 1e-3f, 1e37f}) : 1;
        const bool is_near_tie = random.one_in(2);  // These ranges put a zero point half way between two codes.
        const float min = -unit * (is_near_tie ? (static_cast<float>(random.below(15)) + 0.5f) : random.uniform(0, 9));
        const float max = is_near_tie ? min + 15 * unit : unit * random.uniform(0, 9);
        x.insert(x.end(), static_cast<std::size_t>(size), 0.0f);
        const Index place = random.between(0, size - 1);
        x[static_cast<std::size_t>(b * size + place)] = min;
        x[static_cast<std::size_t>(b * size + (place + 1) % size)] = max;
        expected.push_back(*choose_quantization(min, max, type, rule));
      }
      for (const Context& context : contexts()) {
        std::vector<float> scales(expected.size());
        std::vector<std::int32_t> zero_points(expected.size());
        REQUIRE(
            choose_quantization(view<real32>(x, {x.size()}), type, {0, size, scales, zero_points}, rule, context).ok());
        std::size_t wrong = 0;
        for (std::size_t b = 0; b < expected.size(); ++b)
          wrong += scales[b] != expected[b].scale || zero_points[b] != expected[b].zero_point ? 1U : 0U;
        REQUIRE_EQ(wrong, 0);
      }
    });
  }

  TEST_CASE("dynamic_quantize is choosing and then quantizing") {
    for_trials(300, [](Random& random) {
      Problem p(random, random.type_where([](const Spec& spec) { return spec.bytes > 1 && !spec.quantized(); }));
      const Rounding rule = random.pick(presets);
      Tensor out = random.tensor(p.type, p.in.shape(), p.expected);
      TensorInfo info = out.view().info();
      info.quantization = {};
      const AnyView codes(out.view().buffer(), info);
      std::vector<Bits> expected;
      for (std::size_t i = 0; i < out.size(); ++i) {
        const Bits bits = out.encoded(i, p.in.real(i), rule);
        expected.push_back(bits + (p.rule.is_narrow && bits == code_bits(out.spec(), out.spec().lowest) ? 1 : 0));
      }
      require_bits(out, expected, [&](const Context& context) {
        return p.require_parameters(p.axis < 0 ? dynamic_quantize(p.in.view(), codes, p.rule, rule, context)
                                               : dynamic_quantize(p.in.view(), codes, p.along, p.rule, rule, context));
      });
    });
  }

  TEST_CASE("dynamic_quantize of known values") {
    for (const Context& context : contexts()) {
      const std::vector<float> x = {0, 2, -3, -2.5f, 1.34f, 0.5f};
      std::vector<std::uint8_t> y(6);
      const auto chosen = dynamic_quantize(view<real32>(x, {6}), view<uint8>(y, {6}), context);
      CHECK(Affine{chosen->scale, chosen->zero_point} == Affine{5.0f / 255, 153});
      CHECK_EQ(y, std::vector<std::uint8_t>{153, 255, 0, 26, 221, 179});

      // The zero point, -126.5, and the least value, -0.5, both round away from zero.
      const std::vector<float> tie = {-0.5f, 253.5f};
      std::vector<std::int8_t> q(6, 9);
      CHECK(dynamic_quantize(view<real32>(tie, {2}), view<int8>(q, {2}), calibration::tflite.narrow(),
                             rounding::tflite_reference, context)
                .ok());
      CHECK_EQ(q, std::vector<std::int8_t>{-127, 127, 9, 9, 9, 9});

      const std::vector<float> zeros(6);
      for (const Shape& shape : {Shape{0, 3}, Shape{2, 3}}) {
        const auto unit = dynamic_quantize(view<real32>(zeros, shape), view<int8>(q, shape), context);
        CHECK(Affine{unit->scale, unit->zero_point} == Affine{1, 0});
        std::vector<float> scales(3);
        CHECK(choose_quantization(view<real32>(zeros, shape), int8, {.axis = 1, .scales = scales},
                                  calibration::onnx.symmetric(), context)
                  .ok());
        CHECK_EQ(scales, std::vector<float>(3, 1.0f));
      }
      CHECK_EQ(q, std::vector<std::int8_t>(6, 0));
    }
  }

  TEST_CASE("a user's codec, which must leave three codes to use") {
    const std::vector<float> x = {-4, 1, 3};
    std::vector<std::int8_t> q(3);
    const auto with = [&](Calibration rule) {
      return dynamic_quantize(view<real32>(x, {3}), view<ternary_codes>(q, {3}), rule);
    };
    CHECK_EQ(with(calibration::onnx.symmetric())->scale, 4);
    CHECK_EQ(std::string(with(calibration::onnx.narrow()).status().message()),
             "dynamic_quantize: out: Ternary leaves fewer than 3 codes to use");
    CHECK_EQ(q, std::vector<std::int8_t>{-1, 0, 1});
  }

  TEST_CASE("a value that is not finite is refused at any position, before any write") {
    for (const Context& context : contexts()) {
      for (std::size_t i = 0; i < 67; ++i) {
        for (const float bad : {HUGE_VALF, -HUGE_VALF, std::nanf(""), -std::nanf("")}) {
          std::vector<float> x(67, 1.0f);
          std::vector<float> scales(67, 7.0f);
          std::vector<std::int8_t> q(67, 7);
          x[i] = bad;
          const auto chosen = dynamic_quantize(view<real32>(x, {67}), view<int8>(q, {67}), {.scales = scales},
                                               calibration::onnx.symmetric(), rounding::onnx, context);
          REQUIRE_EQ(std::string(chosen.status().message()),
                     std::string("dynamic_quantize: in: every value must be finite, but is ") +
                         (std::isnan(bad) ? "NaN" : "infinite"));
          REQUIRE((scales == std::vector<float>(67, 7.0f) && q == std::vector<std::int8_t>(67, 7)));
        }
      }
    }
  }

  static_assert(parameter_count({64, 100}, {.axis = 0}) == 64 && parameter_count({64, 100}, {.axis = -1}) == 100);
  static_assert(parameter_count({64, 100}, {.axis = 1, .block_size = 32}) == 256);

  TEST_CASE("refusals") {
    std::vector<float> x(6, 1.0f);
    std::vector<float> scales(3, 7.0f);
    std::vector<std::int32_t> zero_points(3, 7);
    std::vector<std::int32_t> codes(6, 7);
    const auto in = view<real32>(x, {2, 3});
    const auto out = view<DataType::Signed32>(codes, {2, 3});
    std::string kernel = "choose_quantization: ";
    const auto expect = [&](const auto& result, const std::string& why) {
      CHECK_EQ(result.status().code(), StatusCode::InvalidArgument);
      CHECK_EQ(std::string(result.status().message()), kernel + why);
      CHECK((x == std::vector<float>(6, 1.0f) && scales == std::vector<float>(3, 7.0f)));
      CHECK((zero_points == std::vector<std::int32_t>(3, 7) && codes == std::vector<std::int32_t>(6, 7)));
    };
    const auto along = [&](const AlongAxis& arrays) { return choose_quantization(in, int8, arrays); };
    expect(choose_quantization(std::nanf(""), 1, int8), "min must be finite, but is NaN");
    expect(choose_quantization(0, HUGE_VALF, int8), "max must be finite, but is infinite");
    expect(choose_quantization(2, 1, int8), "min is greater than max");
    expect(choose_quantization(0, 1, real32), "type must hold integer codes, but is Float32");
    expect(choose_quantization(in, DataType::Float8E5M2), "type must hold integer codes, but is Float8E5M2");
    expect(choose_quantization(view<real32>(x, {7}), int8), "in: the buffer holds 6 elements, but the tensor spans 7");
    expect(along({2, 0, scales, zero_points}), "axis 2 is out of range for rank 2");
    expect(along({1, -1, scales, zero_points}), "block_size must be at least 0, but is -1");
    expect(along({1, 2, scales, zero_points}), "scales has room for 3 values, but must hold 4");
    expect(along({1, 0, scales, {}}), "zero_points has room for 0 values, but must hold 3");
    expect(along({1, 0, std::span(x).last(3), zero_points}), "scales and in overlap");
    expect(along({1, 0, scales, {reinterpret_cast<std::int32_t*>(scales.data()), 3}}),
           "scales and zero_points overlap");
    expect(choose_quantization(view<DataType::Signed32>(codes, {2, 3}, per_axis(1, scales)), int8,
                               {1, 0, scales, zero_points}),
           "scales and in overlap");

    kernel = "dynamic_quantize: ";
    expect(dynamic_quantize(in, view<DataType::Signed32>(codes, {6})), "out: shape must be [2, 3], but is [6]");
    expect(dynamic_quantize(in, view<DataType::Signed32>(codes, {2, 3}, {.scale = 2})),
           "out: must come with no scale or zero point, since they are chosen here");
    expect(dynamic_quantize(AnyView(out), out), "in must hold real values, but is Signed32");
    expect(dynamic_quantize(in, AnyView(in)), "out must hold integer codes, but is Float32");
    expect(dynamic_quantize(in, out, {1, 0, scales, std::span(codes).first(3)}), "zero_points and out overlap");
  }
}

}  // namespace qkern::test::choice_test
