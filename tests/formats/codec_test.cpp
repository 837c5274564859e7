#include "support/random.hpp"

namespace qkern {

/// A user's codec that keeps the affine maths, with a narrow range.
template <>
struct Codec<DataType::User0> : AffineCodec<std::int8_t, -127, 127> {
  static constexpr const char* name = "NarrowS8";
};

/// A user's codec that overrides the maths.
template <>
struct Codec<DataType::User1> : AffineCodec<std::uint8_t> {
  static constexpr const char* name = "InvertedU8";
  static constexpr Storage encode(float value, Affine affine, Rounding rule) {
    return static_cast<Storage>(255 - AffineCodec::encode(value, affine, rule));
  }
  static constexpr float decode(Storage code, Affine affine) {
    return AffineCodec::decode(static_cast<Storage>(255 - code), affine);
  }
};

template <>
struct Codec<DataType::User2> : AffineCodec<std::uint16_t> {
  static constexpr const char* name = "U16";
};

/// Ranges that are narrower than those of the built-in types whose loops they use.
inline constexpr DataType percent{140};
inline constexpr DataType balanced_s4{141};
inline constexpr DataType s24{142};

template <>
struct Codec<percent> : AffineCodec<std::int8_t, 0, 100> {
  static constexpr const char* name = "Percent";
};

template <>
struct Codec<balanced_s4> : AffineCodec<std::int8_t, -7, 7> {
  static constexpr const char* name = "BalancedS4";
  static constexpr int bits = 4;
};

template <>
struct Codec<s24> : AffineCodec<std::int32_t, -(1 << 23), (1 << 23) - 1> {
  static constexpr const char* name = "S24";
};

}  // namespace qkern

namespace qkern::test {

static_assert(Codec<DataType::QAsymmS8>::encode(1.25f, {.scale = 0.5f}) == 2);
static_assert(Codec<DataType::QAsymmS8>::encode(1.25f, {.scale = 0.5f}, rounding::armnn) == 3);
static_assert(Codec<DataType::QAsymmS8>::encode(1.55f, {.scale = 0.1f}, rounding::pytorch) == 16);
static_assert(Codec<DataType::Signed32>::decode(-7, {.scale = 0.5f, .zero_point = 1}) == -4.0f);
static_assert(Codec<DataType::Float16>::encode(2049.0f) == 0x6800);
static_assert(Codec<DataType::Float16>::decode(Codec<DataType::Float16>::highest) == 65504.0f);
static_assert(Codec<DataType::BFloat16>::encode(1.00390625f) == 0x3f80);
static_assert(detail::HasLoops<Codec<DataType::User0>> && !detail::HasLoops<Codec<DataType::User1>>);
static_assert(!ValidCodec<int>);
static_assert(Codec<DataType::Float8E4M3FN>::encode(465.0f) == 0x7e);                         // 448
static_assert(Codec<DataType::Float8E4M3FN>::encode(465.0f, {}, rounding::pytorch) == 0x7e);  // 448
static_assert(Codec<DataType::Float8E8M0>::encode(1.1f) == 128);
static_assert(Codec<DataType::Float8E8M0>::encode(1.1f, {}, rounding::pytorch) == 127);
static_assert(parse_data_type("QuantisedAsymm8") == DataType::QAsymmU8 && !parse_data_type("float32"));
static_assert(parse_target("neon") == Target::Neon && parse_target("auto") == Target::Auto && !parse_target(""));
static_assert(storage_bytes({.type = DataType::QAsymmS4, .shape = {2, 3}, .strides = {4, 1}}) == 4);

TEST_SUITE("codec") {
  TEST_CASE("the tests know every built-in type") {
    std::size_t count = 0;
    detail::for_each_data_type([&]<DataType Type>() {
      CHECK_EQ(std::string(Codec<Type>::name), spec_of(Type).name);
      CHECK_EQ(sizeof(StorageOf<Type>), spec_of(Type).bytes);
      CHECK_EQ(std::string(name(Type)), spec_of(Type).name);
      CHECK(parse_data_type(spec_of(Type).name) == Type);
      CHECK_EQ(storage_bytes({Type, {3, 3}}), (9 * spec_of(Type).bits + 7) / 8);
      ++count;
    });
    CHECK_EQ(count, specs.size());
  }

  TEST_CASE("each preset gives its runtime's codes") {
    using S8 = Codec<DataType::QAsymmS8>;
    const auto codes = [](Rounding rule) {
      return std::vector<int>{S8::encode(0.5f, {1, 1}, rule), S8::encode(1.5f, {1, 1}, rule),
                              S8::encode(2.5f, {1, 1}, rule), S8::encode(1.55f, {0.1f, 0}, rule),
                              S8::encode(2.25f, {0.3f, 0}, rule)};
    };
    CHECK_EQ(codes(rounding::onnx), std::vector{1, 3, 3, 15, 7});
    CHECK_EQ(codes(rounding::pytorch), std::vector{1, 3, 3, 16, 8});
    CHECK_EQ(codes(rounding::xnnpack), std::vector{1, 3, 3, 16, 8});
    CHECK_EQ(codes(rounding::armnn), std::vector{2, 3, 4, 15, 7});
    CHECK_EQ(codes(rounding::tflite_reference), std::vector{2, 3, 4, 15, 7});
  }

  TEST_CASE("a user's codecs run in the typed kernels") {
    Random random(1);
    const std::vector<float> x = random.floats(101, -40000, 40000);
    const auto in = view<DataType::Float32>(x, {x.size()});
    const auto codes = [&](float scale, double zero_point, double lowest, double highest) {
      std::vector<int> result;
      for (const float value : x) {
        result.push_back(static_cast<int>(std::clamp(std::nearbyint(value / scale) + zero_point, lowest, highest)));
      }
      return result;
    };
    const auto as_ints = [](const auto& values) { return std::vector<int>(values.begin(), values.end()); };

    std::vector<std::int8_t> narrow(x.size());
    on_every_target(
        [&](const Context& c) { return quantize(in, view<DataType::User0>(narrow, {x.size()}, {128.0f, 3}), c); },
        [&] { CHECK_EQ(as_ints(narrow), codes(128, 3, -127, 127)); });

    std::vector<std::uint16_t> wide(x.size());
    on_every_target(
        [&](const Context& c) { return quantize(in, view<DataType::User2>(wide, {x.size()}, {0.5f, 40000}), c); },
        [&] { CHECK_EQ(as_ints(wide), codes(0.5f, 40000, 0, 65535)); });

    std::vector<std::uint8_t> inverted(x.size());
    const auto inverted_view = view<DataType::User1>(inverted, {x.size()}, {256.0f, 100});
    std::vector<int> expected = codes(256, 100, 0, 255);
    std::vector<float> reals;
    for (int& code : expected) {
      reals.push_back(static_cast<float>((code - 100) * 256));
      code = 255 - code;
    }
    on_every_target([&](const Context& c) { return quantize(in, inverted_view, c); },
                    [&] { CHECK_EQ(as_ints(inverted), expected); });
    std::vector<float> back(x.size());
    on_every_target(
        [&](const Context& c) { return dequantize(inverted_view, view<DataType::Float32>(back, {x.size()}), c); },
        [&] { CHECK_EQ(back, reals); });
  }

  TEST_CASE("a codec with a narrower range than its storage is clamped to it by the loops") {
    const auto check = []<DataType Type>(float scale) {
      using C = Codec<Type>;
      static_assert(detail::HasLoops<C>);
      std::array<float, 300> x{};
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i) - 150;
      for (const Context& context : contexts()) {
        std::array<StorageOf<Type>, 300> stored{};
        std::array<float, 300> back{};
        const auto codes = view<Type>(stored, {300}, {scale, 2});
        REQUIRE(quantize(view<DataType::Float32>(x, {300}), codes, context).ok());
        REQUIRE(dequantize(codes, view<DataType::Float32>(back, {300}), context).ok());
        const float least = static_cast<float>(C::lowest - 2) * scale;
        const float greatest = static_cast<float>(C::highest - 2) * scale;
        for (std::size_t i = 0; i < x.size(); ++i) REQUIRE_EQ(back[i], std::clamp(x[i], least, greatest));
      }
    };
    check.operator()<percent>(1);
    check.operator()<balanced_s4>(1);
    check.operator()<s24>(0x1p-17f);
  }
}

}  // namespace qkern::test
