#include "support/camera.hpp"
#include "support/groups.hpp"

#include <qkern/engine/reordered.hpp>

namespace qkern::test {

TEST_SUITE("memory_order") {
  TEST_CASE("tensors that are stored in another order of their axes give the reference's bytes") {
    for_trials(60, [](Random& random) {
      const std::array shapes = {Shape{70, 130}, Shape{1, 3, 40, 50}, Shape{2, 40, 1, 35}, Shape{45, 50, 4}};
      const Shape shape = random.pick(shapes);
      const int axis = random.below(shape.rank());
      const Dims order = random.order(shape.rank());
      const bool shares_order = random.one_in(2);
      const auto make = [&](DataType type, const Shape& of, Parameters parameters, bool has_order) {
        return Tensor(type, of, std::move(parameters),
                      strides_in_order(of, has_order ? order : random.order(of.rank())));
      };
      const auto with_parameters = [&](DataType type, bool has_order) {
        return make(type, shape, random.parameters(type, shape, 8), has_order);
      };
      Tensor reals = with_parameters(random.pick(std::array{DataType::Float32, DataType::Float16}), true);
      Tensor codes = with_parameters(DataType::QAsymmU8, true);
      random.fill_with_reals(reals, -3, 5);
      random.fill_with_reals(codes, -3, 5);
      INFO("from ", reals.describe(), " and ", codes.describe(), ", along axis ", axis);

      const std::vector<float> means = random.floats(shape[axis], -1, 1);
      for (const DataType type : {DataType::Float32, DataType::BFloat16, DataType::QAsymmS8}) {
        Tensor out = with_parameters(type, shares_order);
        const Tensor& in = random.one_in(2) ? reals : codes;
        require_same_on_all_targets(
            out, [&](const Context& c) { return standardize(in.view(), out.view(), {axis, means, {2}}, c); });
      }

      Tensor out = with_parameters(DataType::QAsymmS8, shares_order);
      std::vector<std::int32_t> bias(means.size());
      for (std::int32_t& value : bias) value = random.below(50);
      require_same_on_all_targets(out, [&](const Context& c) { return quantize(reals.view(), out.view(), c); });
      require_same_on_all_targets(out, [&](const Context& c) { return requantize(codes.view(), out.view(), c); });
      Tensor halves = with_parameters(DataType::BFloat16, shares_order);
      require_same_on_all_targets(halves, [&](const Context& c) { return cast(reals.view(), halves.view(), c); });
      require_same_on_all_targets(
          out, [&](const Context& c) { return requantize(codes.view(), out.view(), {.axis = axis, .bias = bias}, c); });

      Tensor chosen = make(DataType::QAsymmU8, shape, {}, shares_order);
      std::vector<float> scales(means.size());
      require_same_on_all_targets(chosen, [&](const Context& c) {
        const AnyView bare(chosen.view().buffer(), {DataType::QAsymmU8, shape, {}, chosen.view().info().strides});
        const AlongAxis along{.axis = axis, .scales = scales, .zero_points = bias};
        return Status(dynamic_quantize(reals.view(), bare, along, calibration::onnx, rounding::onnx, c).status());
      });

      const Pad by = random.pad(shape);
      const TensorInfo padded = *output_info(reals.view().info(), by);
      Tensor wider = make(padded.type, padded.shape, {}, shares_order);
      require_same_on_all_targets(wider, [&](const Context& c) { return pad(reals.view(), wider.view(), by, c); });
      if (const TensorInfo info = codes.view().info(); !info.quantization.has_axis) {
        Tensor wider_codes = make(info.type, padded.shape, codes.parameters(), shares_order);
        require_same_on_all_targets(wider_codes,
                                    [&](const Context& c) { return pad(codes.view(), wider_codes.view(), by, c); });
      }
    });
  }

  TEST_CASE("a column-major tensor can be quantized in place, in blocks") {
    const Shape shape{70, 640};
    Random random(1);
    const std::vector<float> x = random.floats(70 * 640, -3, 5);
    const std::vector<float> scales = random.floats(70 * 20, 0.01, 0.02);
    const TensorInfo reals{DataType::Float32, shape, {}, {1, 70}};
    const TensorInfo codes{DataType::Signed32, shape, per_block(1, 32, scales), {1, 70}};
    std::vector<float> expected(x.size());
    REQUIRE(quantize(view(x, reals), view(expected, codes), {.target = Target::Reference}).ok());
    for (const Context& context : contexts()) {
      std::vector<float> both = x;
      REQUIRE(quantize(view(both, reals), view(both, codes), context).ok());
      CHECK(std::ranges::equal(std::as_bytes(std::span(both)), std::as_bytes(std::span(expected))));
    }
  }

  TEST_CASE("an input keeps its blocks' scales when the output is column-major") {
    const std::vector<std::int8_t> ones(8, 1);
    const std::array scales = {1.0f, 3.0f, 2.0f, 2.0f};
    const AnyConstView in = view<DataType::QSymmS8>(ones, {2, 4}, per_block(1, 2, scales));
    Tensor out(DataType::Float32, {2, 4}, {}, {1, 2});
    const auto require_rows = [&](double first, double second, double other, const auto& kernel) {
      require_close(out, {first, first, second, second, other, other, other, other}, std::vector(8, 1e-6), kernel);
    };
    require_rows(0.125, 0.375, 0.25, [&](const Context& c) { return l1_norm(in, out.view(), {}, c); });
    const double sum = 2 + 2 * std::exp(2.0);
    require_rows(1 / sum, std::exp(2.0) / sum, 0.25, [&](const Context& c) { return softmax(in, out.view(), {}, c); });
    require_rows(0.5, 0.3, 0.4, [&](const Context& c) {
      return local_response_norm(in, out.view(), LocalResponseNorm::onnx(1, 1, 1, 1), c);
    });
  }

  TEST_CASE("a pad between two orders may take many windows") {
    for_trials(6, [](Random& random) {
      const Shape shape = random.pick(std::array{Shape{1, 3, 200, 210}, Shape{4, 40, 12, 70}, Shape{2, 20, 60, 70}});
      Tensor in(DataType::Float32, shape, {},
                strides_in_order(shape, random.one_in(2) ? Dims{0, 2, 3, 1} : Dims{3, 2, 1, 0}));
      random.fill_with_reals(in, -3, 5);
      const Pad by{{0, 0, 1, 2}, {0, 1, 2, 1}, static_cast<PadMode>(random.below(5))};
      Tensor out(DataType::Float32, output_info(in.view().info(), by)->shape);
      require_same_on_all_targets(out, [&](const Context& c) { return pad(in.view(), out.view(), by, c); });
    });
  }

  TEST_CASE("an axis that repeats the others counts as the outermost") {
    CHECK_EQ(detail::memory_order({.shape = {3, 4, 5}, .strides = {0, 5, 1}}), Dims{0, 1, 2});
    CHECK_EQ(detail::memory_order({.shape = {3, 4, 5}, .strides = {1, 0, -3}}), Dims{1, 2, 0});
  }

  TEST_CASE("a kernel follows the output's memory only where that leaves long runs") {
    const TensorInfo planes{.shape = {3, 20, 30}};
    const TensorInfo pixels{.shape = planes.shape, .strides = {1, 90, 3}};
    const TensorInfo padded_pixels{.shape = planes.shape, .strides = {1, 120, 4}};
    CHECK_EQ(detail::better_order(pixels, pixels), Dims{1, 2, 0});
    CHECK_EQ(detail::better_order(pixels, planes), Dims{});
    CHECK_EQ(detail::better_order(padded_pixels, padded_pixels), Dims{});
  }
}

}  // namespace qkern::test
