#include <qkern/self_check.hpp>

#include "support/random.hpp"

namespace qkern::test {

TEST_SUITE("target") {
  TEST_CASE("Auto selects an available target, and the one that QKERN_EXPECT_TARGET names") {
    const Result<Target> selected = selected_target();
    REQUIRE(selected.ok());
    CHECK_NE(*selected, Target::Auto);
    CHECK(is_available(*selected));
    if (const char* expected = std::getenv("QKERN_EXPECT_TARGET")) CHECK_EQ(std::string(name(*selected)), expected);
  }

  TEST_CASE("every built-in type has loops on every SIMD target, so no test passes by falling back") {
    for (const Context& context : contexts()) {
      for (const DataType type : all_data_types) {
        const bool is_simd = context.target != Target::Reference;
        CHECK_EQ(detail::decoding_of(type).loops->on(context.target) != nullptr, is_simd);
        CHECK_EQ(detail::encoding_of<detail::Scale::Applied>(type).loops->on(context.target) != nullptr, is_simd);
      }
    }
  }

  TEST_CASE("a target that is not available falls back, unless that is forbidden") {
    const Target missing = is_available(Target::Neon) ? Target::Avx2 : Target::Neon;
    CHECK_EQ(*selected_target({.target = missing}), *selected_target());

    const std::array x = {3.0f};
    std::array<std::int8_t, 1> code = {};
    const auto in = view<DataType::Float32>(x, {1});
    const auto out = view<DataType::QAsymmS8>(code, {1}, {.scale = 1});
    const Status refused = quantize(in, out, {.target = missing, .allow_fallback = false});
    CHECK_EQ(refused.code(), StatusCode::Unavailable);
    CHECK_NE(std::string(refused.message()).find(name(missing)), std::string::npos);
    CHECK_EQ(code[0], 0);
    CHECK(quantize(in, out, {.target = missing}).ok());
    CHECK_EQ(code[0], 3);
  }

  TEST_CASE("self_check passes") { CHECK_EQ(std::string(self_check().message()), ""); }
}

}  // namespace qkern::test
