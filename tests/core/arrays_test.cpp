// No descriptor may be left pointing into a temporary. The sanitizers' run of this suite would catch a read of one.
#include <qkern/debug.hpp>

#include "support/random.hpp"

namespace qkern::test {
namespace {

std::vector<float> counting_from(float first, std::size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class Array>
std::vector<float> listed(const Array& values) {
  return {values.begin(), values.end()};
}

}  // namespace

TEST_SUITE("arrays") {
  TEST_CASE("a descriptor keeps a temporary, and so does each copy of it") {
    for (const std::size_t count : {1U, 3U, 16U, 17U, 500U}) {
      std::optional<Standardize> original = Standardize{.axis = 0, .mean = counting_from(1, count)};
      const Standardize copy = *original;
      Standardize assigned{.mean = counting_from(9, 40)};
      assigned = *original;
      original.reset();
      const std::vector<float> x = counting_from(3, count);  // It may well take the freed memory.
      for (const Standardize& by : {copy, assigned}) {
        std::vector<float> y(count);
        REQUIRE(standardize(view<DataType::Float32>(x, {count}), view<DataType::Float32>(y, {count}), by).ok());
        CHECK_EQ(y, std::vector<float>(count, 2));
      }
    }
  }

  TEST_CASE("lists in braces") {
    constexpr Standardize by{.mean = {0.485f, 0.456f, 0.406f}, .stddev = {255}};
    CHECK_EQ(listed(by.mean), std::vector{0.485f, 0.456f, 0.406f});
    CHECK_EQ(listed(by.stddev), std::vector{255.0f});
    CHECK_EQ(listed(BatchNorm{.variance = {0, 1}}.variance), std::vector{0.0f, 1.0f});
    CHECK_EQ(Requantize{.bias = {-3, 4}}.bias[0], -3);

    const std::array x = {3.0f, 4.0f};
    std::array<float, 2> y{};
    REQUIRE(rms_norm(view<DataType::Float32>(x, {2}), view<DataType::Float32>(y, {2}), {.gamma = {0, 0}}).ok());
    CHECK_EQ(y, std::array{0.0f, 0.0f});
  }

  TEST_CASE("a variable, a span, and a pointer with a count are borrowed") {
    std::vector<float> values = {1, 2};
    const BatchNorm norm{.mean = values, .variance = std::span(values), .gamma = {values.data(), 2}};
    values[1] = 5;
    for (const auto* array : {&norm.mean, &norm.variance, &norm.gamma}) CHECK_EQ(listed(*array), values);
  }

  TEST_CASE("a label keeps a temporary string") {
    std::ostringstream line;
    const Debug how{.name = std::string(40, 'a') + "b", .stream = &line};
    [[maybe_unused]] const std::string other(41, 'x');  // It would reuse the memory of a name that was freed.
    const std::array x = {1.0f};
    REQUIRE(debug(view<DataType::Float32>(x, {1}), how).ok());
    CHECK_NE(line.str().find(std::string(40, 'a') + "b"), std::string::npos);
  }
}

}  // namespace qkern::test
