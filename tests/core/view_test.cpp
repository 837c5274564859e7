#include "support/random.hpp"

#include <list>

namespace qkern::test {

static_assert(std::is_trivially_copyable_v<View<DataType::QAsymmU8>> && std::is_trivially_copyable_v<AnyView>);
static_assert(std::is_convertible_v<View<DataType::Float32>, ConstView<DataType::Float32>>);
static_assert(!std::is_convertible_v<ConstView<DataType::Float32>, View<DataType::Float32>>);
static_assert(std::is_convertible_v<View<DataType::Float32>, AnyView> && std::is_convertible_v<AnyView, AnyConstView>);
static_assert(!std::is_convertible_v<ConstView<DataType::Float32>, AnyView>);

TEST_SUITE("view") {
  TEST_CASE("dims come from any integers or ranges") {
    const Shape expected{2, 3};
    CHECK_EQ(Shape{std::size_t{2}, std::int8_t{3}}, expected);
    CHECK_EQ(Shape(std::vector<std::uint16_t>{2, 3}), expected);
    CHECK_EQ(Shape(std::list<int>{2, 3}), expected);
    CHECK_NE(Shape{2, 3, 1}, expected);
    CHECK_EQ(TensorInfo{.shape = expected}.element_count(), 6);
    CHECK_EQ(TensorInfo{}.element_count(), 1);
  }

  TEST_CASE("every kernel takes empty tensors and scalars") {
    for (const Shape& shape : {Shape{}, Shape{0}, Shape{2, 0, 3}}) {
      std::vector<float> x(shape.rank() == 0 ? 1 : 0, 2.0f);
      std::vector<float> y(x.size());
      const auto in = view<DataType::Float32>(x, shape);
      const auto out = view<DataType::Float32>(y, shape);
      const auto check_gives = [&](float value, const auto& kernel) {
        on_every_target(kernel, [&] { CHECK_EQ(y, std::vector<float>(x.size(), value)); });
      };
      const std::array half = {0.5f};
      const Dims order = Random(1).order(shape.rank());
      const auto permuted = view(y, *output_info(in.info(), Permute(order)));
      check_gives(2, [&](const Context& c) { return cast(in, out, c); });
      check_gives(0, [&](const Context& c) { return layer_norm(in, out, {}, c); });
      check_gives(2, [&](const Context& c) { return pad(in, out, {}, c); });
      check_gives(4, [&](const Context& c) { return standardize(in, out, {.stddev = half}, c); });
      check_gives(2, [&](const Context& c) { return permute(in, permuted, order, c); });
      check_gives(0.25f, [&](const Context& c) {
        return local_response_norm(in, out, LocalResponseNorm::armnn(3, 1, 1, 4, -1), c);
      });
    }
  }

  TEST_CASE("a status keeps its message when it is copied, and cuts a long one") {
    Status copy;
    CHECK_EQ(std::string(copy.message()), "");
    copy = Status(StatusCode::InvalidArgument, std::string(1000, 'x'));
    CHECK_EQ(std::string(copy.message()), std::string(253, 'x'));
  }
}

}  // namespace qkern::test
