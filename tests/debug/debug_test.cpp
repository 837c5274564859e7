#include "support/random.hpp"

#include <qkern/debug.hpp>

#include <iomanip>
#include <locale>

namespace qkern::test {
namespace {

template <class In>
std::string debug_line(const In& in, Debug how = {}) {
  std::ostringstream stream;
  how.stream = &stream;
  REQUIRE_EQ(std::string(debug(in, how).message()), "");
  return stream.str();
}

/// The line from its shape on.
template <class In>
std::string debug_values(const In& in, const Debug& how = {}) {
  const std::string line = debug_line(in, how);
  return line.substr(line.find("\"shape\""), line.size() - line.find("\"shape\"") - 3);
}

std::string debug_name(std::string_view name) {
  const std::array value = {0.0f};
  const std::string line = debug_line(view<DataType::Float32>(value, {}), {.name = name});
  const std::size_t start = line.find("Name\": ") + 8;
  return line.substr(start, line.rfind("\", \"outputSlot") - start);
}

struct CommaDecimals : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

}  // namespace

TEST_SUITE("debug") {
  TEST_CASE("the line is Arm NN's, and holds stored values") {
    const std::array<std::int8_t, 6> codes = {1, -2, 3, 4, 5, 6};
    CHECK_EQ(debug_line(view<DataType::QAsymmS8>(codes, {1, 2, 3}, {.scale = 0.5f}), {"conv", 7, 1}),
             R"({ "layerGuid": 7, "layerName": "conv", "outputSlot": 1, "shape": [1, 2, 3], "min": -2, "max": 6, )"
             R"("data": [[[1, -2, 3], [4, 5, 6]]] })"
             "\n");
    CHECK_EQ(debug_values(view<DataType::QAsymmS8>(codes, {2, 2}).with_strides({1, 3})),
             R"("shape": [2, 2], "min": -2, "max": 5, "data": [[1, 4], [-2, 5]])");
    CHECK_EQ(debug_values(view(codes, {DataType::QAsymmS4, {3}})),
             R"("shape": [3], "min": -2, "max": 1, "data": [1, 0, -2])");
    CHECK_EQ(debug_values(view<DataType::QAsymmS8>(codes, {})), R"("shape": [], "min": 1, "max": 1, "data": 1)");
    CHECK_EQ(debug_values(view<DataType::QAsymmS8>(codes, {2, 0})),
             R"("shape": [2, 0], "min": null, "max": null, "data": [])");
  }

  TEST_CASE("any value is valid JSON") {
    const std::array values = {std::nanf(""), 1.2345678f, -HUGE_VALF, 1e-45f};
    CHECK_EQ(debug_values(view<DataType::Float32>(values, {4})),
             R"("shape": [4], "min": "-Infinity", "max": 1.23457, "data": ["NaN", 1.23457, "-Infinity", 1.4013e-45])");
    const std::array<std::int32_t, 1> wide = {2147483647};
    CHECK(debug_values(view<DataType::Signed32>(wide, {1})).ends_with("[2.14748e+09]"));
    CHECK(debug_values(view<DataType::Signed32>(wide, {1}), {.digits = 10}).ends_with("[2147483647]"));
  }

  TEST_CASE("any name is valid JSON") {
    CHECK_EQ(debug_name({"a\"b\\c\n\x1f\0", 8}), R"(a\"b\\c\u000a\u001f\u0000)");
    for (const char* valid : {"\xc2\x80", "\xe0\xa0\x80", "\xed\x9f\xbf", "\xf0\x90\x80\x80", "\xf4\x8f\xbf\xbf"}) {
      CHECK_EQ(debug_name(valid), valid);
    }
    // A stray continuation, overlong forms, a surrogate, values beyond U+10FFFF, and a sequence cut short.
    for (const std::string_view invalid : {"\x80", "\xc1\xbf", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf", "\xed\xa0\x80",
                                           "\xf4\x90\x80\x80", "\xf5\x80\x80\x80", "\xf0\x90\x80"}) {
      std::string replaced;
      for (std::size_t i = 0; i < invalid.size(); ++i) replaced += "\\ufffd";
      CHECK_EQ(debug_name(invalid), replaced);
    }
    CHECK_EQ(debug_name("\xe2\x82\""), "\\ufffd\\ufffd\\\"");
  }

  TEST_CASE("the stream's locale and flags change nothing") {
    const std::array values = {1234.5f};
    std::ostringstream stream;
    stream.imbue(std::locale(stream.getloc(), new CommaDecimals));
    stream << std::hex << std::showpos << std::setw(300);
    REQUIRE(debug(view<DataType::Float32>(values, {1}), {.guid = 12345, .stream = &stream}).ok());
    CHECK_EQ(stream.str(), R"({ "layerGuid": 12345, "layerName": "", "outputSlot": 0, "shape": [1], "min": 1234.5, )"
                           R"("max": 1234.5, "data": [1234.5] })"
                           "\n");
  }

  TEST_CASE("a refusal writes no text, and a failed stream is reported") {
    const std::array values = {1.0f};
    std::ostringstream stream;
    CHECK_FALSE(debug(view<DataType::Float32>(values, {2}), {.stream = &stream}).ok());
    CHECK_FALSE(debug(view<DataType::Float32>(values, {1}), {.digits = 18, .stream = &stream}).ok());
    CHECK_EQ(stream.str(), "");
    stream.setstate(std::ios::badbit);
    CHECK_EQ(debug(view<DataType::Float32>(values, {1}), {.stream = &stream}).code(), StatusCode::Unavailable);
  }

  TEST_CASE("compare counts codes, and measures real values") {
    const std::array<std::uint8_t, 4> actual = {10, 17, 18, 7};
    const std::array<std::uint8_t, 4> expected = {10, 16, 18, 10};  // 0, 3, 4 and 0.
    const Quantization q{.scale = 0.5f, .zero_point = 10};
    const Comparison result =
        *compare(view<DataType::QAsymmU8>(actual, {2, 2}, q), view<DataType::QAsymmU8>(expected, {2, 2}, q));
    std::ostringstream text;
    text << result;  // The signal's power is 25, and the error's 2.5.
    CHECK_EQ(text.str(), "2 of 4 differ, first at 1, by up to 3 steps; largest error 1.5, SQNR 10 dB");

    const std::array reals = {0.0f, 3.375f, 4.0f, -1.5f};
    const Comparison mixed = *compare(view<DataType::QAsymmU8>(actual, {4}, q), view<DataType::Float32>(reals, {4}));
    CHECK_EQ(mixed.mismatches, 0);
    CHECK_EQ(mixed.first_index, -1);
    CHECK_EQ(mixed.max_error, 0.125);

    CHECK_EQ(
        std::string(
            compare(view<DataType::Float32>(reals, {4}), view<DataType::Float32>(reals, {2, 2})).status().message()),
        "compare: expected: shape must be [4], but is [2, 2]");
    CHECK_FALSE(compare(view<DataType::Float32>(reals, {5}), view<DataType::Float32>(reals, {5})).ok());
  }

  TEST_CASE("compare tells apart what f32 cannot, and counts a float's steps across zero") {
    const auto steps = [](DataType type, auto a, auto b) {
      const std::array actual = {a};
      const std::array expected = {b};
      return compare(view(actual, {type, {1}}), view(expected, {type, {1}}))->max_steps;
    };
    CHECK_EQ(steps(DataType::Signed32, 2147483647, 2147483646), 1);
    CHECK_EQ(steps(DataType::Float32, 1e-45f, -3e-45f), 3);
    CHECK_EQ(steps(DataType::Float16, std::uint16_t{0xbc00}, std::uint16_t{0xbbfe}), 2);
    CHECK_EQ(steps(DataType::Float4E2M1, std::uint8_t{0xf}, std::uint8_t{0x7}), 14);
    CHECK_EQ(steps(DataType::Float32, std::nanf(""), -std::nanf("")), 0);
    CHECK_EQ(steps(DataType::Float32, std::nanf(""), 1.0f), HUGE_VAL);
  }

  TEST_CASE("codes are explained by just the presets that make them") {
    const std::array reals = {0.25f, 1.55f};  // 2.5 steps, and 15.499999 or 15.5.
    const auto explaining = [&](std::array<std::int8_t, 2> codes) {
      const PresetMatches matches =
          *explain_rounding(view<DataType::Float32>(reals, {2}), view<DataType::QAsymmS8>(codes, {2}, {.scale = 0.1f}));
      std::string names;
      for (const PresetMatch& match : matches) {
        if (match.comparison.mismatches == 0) names.append(match.name).append(" ");
      }
      return names;
    };
    CHECK_EQ(explaining({2, 15}), "onnx ");
    CHECK_EQ(explaining({3, 15}), "tflite_reference armnn ");
    CHECK_EQ(explaining({2, 16}), "pytorch xnnpack ");
    CHECK_EQ(explaining({3, 16}), "");
    const AnyConstView codes = view(reals, {DataType::Signed32, {2}});
    CHECK_FALSE(explain_rounding(codes, codes).ok());
  }
}

}  // namespace qkern::test
